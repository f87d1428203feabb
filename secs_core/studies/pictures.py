"""A picture as voters get it: of screen size, upright, and without its metadata."""

import math
import threading
import warnings
from base64 import b64encode
from contextlib import suppress
from io import BytesIO
from typing import NamedTuple
from xml.etree import ElementTree

import numpy as np
from PIL import Image, ImageCms, ImageOps, JpegImagePlugin
from PIL.ExifTags import Base as Tag

# Earlier releases of `secs vote` took only the first of these.
FIRST_SUFFIXES = (".avif", ".bmp", ".gif", ".jpeg", ".jpg", ".png", ".svg", ".webp")
SUFFIXES = (*FIRST_SUFFIXES, ".apng", ".ico", ".jfif", ".jpe", ".tif", ".tiff")
FORMATS = ("AVIF", "BMP", "GIF", "ICO", "JPEG", "PNG", "TIFF", "WEBP")
MOVING = ("AVIF", "GIF", "PNG", "WEBP")  # the extra frames of a JPEG or a TIFF are no film
SCREEN, THUMBNAIL = 1600, 160  # pixels along the longer side
FILM_PIXELS = 30_000_000  # in all the frames of a moving copy, which must fit in memory
_PIXEL_LIMIT_LOCK = threading.Lock()  # `Image.MAX_IMAGE_PIXELS` is shared by all threads


class _Refusal(Exception):
    """Why a sound file cannot be shown."""


class Copy(NamedTuple):
    data: bytes
    media_type: str

    @property
    def uri(self) -> str:
        return f"data:{self.media_type};base64,{b64encode(self.data).decode()}"


class Picture(NamedTuple):
    screen: Copy
    thumbnail: Copy
    aspect: float  # width over height


def prepare_picture(data: bytes, name: str) -> Picture:
    """Decode a file's bytes. An SVG stays as it is, so show it only where no script can run."""
    with suppress(ElementTree.ParseError, ValueError, LookupError):
        if (root := ElementTree.fromstring(data)).tag == "{http://www.w3.org/2000/svg}svg":
            return Picture(drawing := Copy(data, "image/svg+xml"), drawing, _svg_aspect(root))
    try:
        with warnings.catch_warnings(action="ignore"), _opened(data) as image:
            count = getattr(image, "n_frames", 1) if image.format in MOVING else 1
            side = min(SCREEN, max(1, math.isqrt(FILM_PIXELS // count)))
            first = 1 if count > 1 and image.info.get("default_image") else 0  # an APNG's poster
            frames, times, plays = [], [], _plays(image)
            for index in range(first, count):
                _check_size(image, count)  # before a seek, which decodes the frame that it leaves
                image.seek(index)
                _check_size(image, count)  # and after it, as a GIF can grow
                frames.append(_shrunk(_in_8_bits(image, data), side))
                times.append(image.info.get("duration") or 100)
    except (_Refusal, Image.DecompressionBombError, Image.DecompressionBombWarning) as error:
        reason = str(error) if isinstance(error, _Refusal) else "has too many pixels: shrink it"
        raise ValueError(f"{name} {reason}") from error
    except Exception as error:  # Pillow's decoders raise many kinds
        reason = "" if isinstance(error, Image.UnidentifiedImageError) else f" ({error})"
        if not reason and data.startswith((b"II", b"MM")):
            reason = ", or is a TIFF of a depth that cannot be read: save it with 8 bits"
        raise ValueError(f"{name} is not a picture, or is damaged{reason}") from error
    small = _encoded([_shrunk(frames[0], THUMBNAIL)], times[:1], plays)
    return Picture(_encoded(frames, times, plays), small, frames[0].width / frames[0].height)


def _opened(data: bytes) -> Image.Image:
    with _PIXEL_LIMIT_LOCK:
        if data.startswith(b"\xff\xd8\xff"):
            return _read_jpeg_header(data)
        if data.startswith(b"\0\0\1\0"):  # an icon is decoded on opening, so Pillow must check it
            warnings.simplefilter("error", Image.DecompressionBombWarning)
        return Image.open(BytesIO(data), formats=FORMATS)


def _read_jpeg_header(data: bytes) -> Image.Image:
    """Open a JPEG without Pillow's pixel limit, which refuses a phone's 200 megapixels.

    This decodes nothing. The caller must apply `_check_size` before it loads the image.
    """
    pixel_limit = Image.MAX_IMAGE_PIXELS
    try:
        Image.MAX_IMAGE_PIXELS = None
        return JpegImagePlugin.JpegImageFile(BytesIO(data))
    finally:
        Image.MAX_IMAGE_PIXELS = pixel_limit


def _plays(film: Image.Image) -> int:
    """0 is for ever. A GIF counts only its repeats, and Pillow does not read an AVIF's count."""
    if film.format == "GIF" and film.info.get("loop") != 0:
        return film.info.get("loop", 0) + 1
    return film.info.get("loop", 0)


def _check_size(image: Image.Image, count: int) -> None:
    limit = min(50, 2000 / count)  # megapixels, for the kinds that take the most memory and time
    is_plain = count == 1 and image.mode not in ("I", "F") and not image.has_transparency_data
    if image.format == "JPEG" and not image.info.get("progressive"):
        limit = 250  # it is never in memory at full size
    elif image.format in ("JPEG", "PNG", "TIFF") and is_plain:
        limit = 110
    if image.width * image.height > limit * 10**6 or max(image.size) > 65_535:
        kind = f"a film of {count:,} frames" if count > 1 else f"this kind of {image.format}"
        raise _Refusal(
            f"has too many pixels ({image.width:,} by {image.height:,}): shrink it. "
            f"The limit for {kind} is {limit:.3g} megapixels, and 65,535 pixels a side"
        )


def _in_8_bits(frame: Image.Image, data: bytes) -> Image.Image:
    """Pillow cuts deep grey off at 255, and keeps only the high byte of deep colour."""
    tags, is_grey = getattr(frame, "tag_v2", {}), frame.mode.startswith(("I", "F"))
    bits = tags.get(Tag.BitsPerSample, [16 if is_grey else 8])[0]
    bits = data[24] if frame.format == "PNG" else bits  # from its header: Pillow does not tell
    if bits <= 8:
        return frame
    # Pillow jumbles the bytes of colour in raw planes, and of some compressed big-endian grey.
    is_raw, has_planes = tags.get(Tag.Compression, 1) == 1, tags.get(Tag.PlanarConfiguration) == 2
    is_swapped = not is_raw and data.startswith(b"MM") and frame.mode in ("I", "F")
    if is_swapped or (is_raw and has_planes and not is_grey):
        raise _Refusal(f"has {bits} bits in a layout that cannot be read: save it with 8 bits")
    # Nothing tells a dark picture from 12 bits in a file of 16, or says what a float of 7 means.
    unclear = f"has {bits} bits, and values that do not tell what is white: save it with 8 bits"
    if not is_grey:
        bands = np.array(frame.getextrema())
        is_opaque = frame.mode != "RGBA" or bands[3, 0] == 255  # or its alpha shows the scale
        if is_opaque and bands[: 4 if frame.mode == "CMYK" else 3].max() < 255 / 4:
            raise _Refusal(unclear)
        return frame
    values, is_signed = np.asarray(frame), tags.get(Tag.SampleFormat, [1])[0] == 2
    if frame.mode == "I" and not is_signed:
        values = values.view(np.uint32)  # Pillow takes all 32 bits as signed
    low, high = values.min(), values.max()
    if bits == 32 and high <= 255:  # 8 bits that a program kept in its default integers
        bits, is_signed = 8, False
    white = 1 if frame.mode == "F" else 2 ** (bits - is_signed) - 1
    if not (low >= 0 and (white / 4 < high <= white or high == 0)):  # also if there is a NaN
        raise _Refusal(f"{unclear}. They run from {low:g} to {high:g}")
    levels = np.multiply(values, 255.99 / white, np.empty_like(values, np.uint8), casting="unsafe")
    grey = Image.fromarray(255 - levels if tags.get(Tag.PhotometricInterpretation) == 0 else levels)
    grey.info = dict(frame.info)
    if (clear := grey.info.pop("transparency", None)) is not None:
        grey.putalpha(Image.fromarray(values != clear))
    return grey


def _shrunk(frame: Image.Image, side: int) -> Image.Image:
    scale = min(1, side / max(frame.size))
    size = max(1, round(frame.width * scale)), max(1, round(frame.height * scale))
    frame.draft(None, size)  # lets a large JPEG decode at a fraction of its size
    mode = "RGBA" if frame.has_transparency_data else "RGB"
    if frame.mode not in ("L", "LA", "RGB", "RGBA", "CMYK") or "transparency" in frame.info:
        frame = frame.convert(mode)  # the others can shrink first, which spares a large copy
    small = ImageOps.exif_transpose(frame.resize(size, Image.Resampling.LANCZOS, reducing_gap=2))
    # The colour profile goes with the metadata, so its colours become the web's own.
    if (profile := frame.info.get("icc_profile")) and small.mode in ("RGB", "RGBA", "CMYK"):
        with suppress(ImageCms.PyCMSError):
            own, web = BytesIO(profile), ImageCms.createProfile("sRGB")
            small = ImageCms.profileToProfile(small, own, web, outputMode=mode) or small
    plain = small.convert(mode)
    plain.info.clear()
    return plain


def _encoded(frames: list[Image.Image], times: list[float], plays: int) -> Copy:
    """WebP holds photos, clear backgrounds and films alike. Few colours stay exact."""
    file, is_drawing = BytesIO(), frames[0].getcolors(4096) is not None
    options = {"lossless": is_drawing and not frames[1:], "quality": 85, "method": 2}
    options["loop"] = min(plays, 65_535)  # the most that WebP can count
    frames[0].save(file, "WEBP", save_all=True, append_images=frames[1:], duration=times, **options)
    return Copy(file.getvalue(), "image/webp")


def _svg_aspect(root: ElementTree.Element) -> float:
    box = root.get("viewBox", "").replace(",", " ").split()[2:]
    sizes = box or [
        root.get(name, "").rstrip("abcdefghijklmnopqrstuvwxyz") for name in ("width", "height")
    ]
    try:
        return float(sizes[0]) / float(sizes[1])
    except ValueError, IndexError, ZeroDivisionError:
        return 1.0
