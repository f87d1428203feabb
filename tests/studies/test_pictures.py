import struct
import zlib
from io import BytesIO

import numpy as np
import pytest
from PIL import Image, ImageCms, ImageFile

from secs_core.studies.pictures import SCREEN, THUMBNAIL, prepare_picture

ORIENTATION, GPS = 0x0112, 0x8825


def saved(image, kind, **options):
    image.save(file := BytesIO(), kind, **options)
    return file.getvalue()


def copy_of(data):
    return Image.open(BytesIO(prepare_picture(data, "x").screen.data))


def test_a_photo_is_shrunk_turned_upright_and_loses_its_position():
    photo, exif = Image.new("RGB", (4000, 2000), "red"), Image.Exif()
    photo.paste("blue", (0, 0, 2000, 2000))
    exif[ORIENTATION], exif[GPS] = 6, {1: "N", 2: (53.0, 20.0, 0.0)}
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    data = saved(photo, "JPEG", exif=exif, comment="secret", xmp=b"secret", icc_profile=profile)
    picture, copy = prepare_picture(data, "x"), copy_of(data)
    assert copy.size == (SCREEN // 2, SCREEN) and copy.getpixel((9, 9))[2] > 200
    assert Image.open(BytesIO(picture.thumbnail.data)).height == THUMBNAIL and picture.aspect == 0.5
    assert not copy.getexif() and "icc_profile" not in copy.info
    assert b"secret" not in picture.screen.data + picture.thumbnail.data


@pytest.mark.parametrize("kind", ["GIF", "PNG", "WEBP"])
def test_a_film_keeps_moving(kind):
    first, *rest = (Image.new("RGB", (20, 20), colour) for colour in ("red", "blue", "green"))
    copy = copy_of(
        saved(first, kind, save_all=True, append_images=rest, duration=[50, 300, 70], loop=0)
    )
    copy.seek(1)
    assert copy.n_frames == 3 and copy.convert("RGB").getpixel((5, 5))[2] > 200
    assert copy.info["duration"] == 300


@pytest.mark.parametrize(
    "image, kind, colour",
    [
        (Image.new("RGBA", (9, 9), (10, 20, 30, 40)), "PNG", (10, 20, 30, 40)),
        (Image.new("RGB", (9, 9), (10, 20, 30)), "TIFF", (10, 20, 30, 255)),
        (Image.new("CMYK", (9, 9), (0, 255, 255, 0)), "TIFF", (255, 0, 0, 255)),
        (Image.new("1", (9, 9), 1), "BMP", (255, 255, 255, 255)),
        (Image.fromarray(np.full((9, 9), 257 * 100, np.uint16)), "PNG", (100, 100, 100, 255)),
    ],
)
def test_a_drawing_keeps_its_colours(image, kind, colour):
    assert copy_of(saved(image, kind)).convert("RGBA").getpixel((4, 4)) == colour


@pytest.mark.parametrize(
    "data",
    [b"text", b"<html><script/></html>", saved(Image.effect_noise((99, 99), 50), "PNG")[:-500]],
    ids=["text", "html", "cut short"],
)
def test_what_is_no_picture_is_refused_by_name(data):
    with pytest.raises(ValueError, match=r"broken\.png is not a picture"):
        prepare_picture(data, "broken.png")


def tiff(values, dtype, tags=None):
    """One row of pixels, in depths and byte orders that Pillow does not write."""
    row, tags = np.array(values, dtype), tags or {}
    order, bands = dtype[0], row[0].size
    body = zlib.compress(row.tobytes()) if tags.get(259) == 8 else row.tobytes()
    tags = {
        **{256: len(row), 257: 1, 258: 8 * row.itemsize, 259: 1, 262: 2 if bands > 1 else 1},
        **{273: 8, 277: bands, 279: len(body), 339: " uif".index(row.dtype.kind), **tags},
    }
    entries = [struct.pack(f"{order}HHIHH", tag, 3, 1, tags[tag], 0) for tag in sorted(tags)]
    head = (b"II" if order == "<" else b"MM") + struct.pack(f"{order}HI", 42, 8 + len(body))
    return head + body + struct.pack(f"{order}H", len(tags)) + b"".join(entries) + bytes(4)


def png(size, bits=8, colour_type=0, row=()):
    """One row of 16-bit values, or with none a header that cannot be decoded."""
    chunks = [
        b"IHDR" + struct.pack(">IIBB3x", *size, bits, colour_type),
        b"IDAT" + zlib.compress(b"\0" + np.array(row, ">u2").tobytes()),
        b"IEND",
    ]
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
        for chunk in chunks
    )


def jpeg_claiming(width, height, **options):
    data = saved(Image.new("L", (16, 16), 200), "JPEG", **options)
    return data.replace(b"\x08\0\x10\0\x10", struct.pack(">BHH", 8, height, width), 1)


def film(kind, count=2, **options):
    first, *rest = (Image.new("RGB", (20, 20), (255 - 6 * n, 0, 0)) for n in range(count))
    return saved(first, kind, save_all=True, append_images=rest, **options)


def row_of(data, mode="L"):
    return np.asarray(copy_of(data).convert(mode))[0].tolist()


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize(
    "dtype, white",
    [("f4", 1), ("u2", 2**16 - 1), ("i2", 2**15 - 1), ("i4", 255), ("i4", 2**31 - 1)],
)
def test_deep_grey_runs_from_black_to_white(order, dtype, white):
    values = [0, white / 5, white * 4 / 5, white]
    assert row_of(tiff(values, order + dtype)) == [0, 51, 204, 255]


DEEP = {
    "unsigned": (tiff([0, 2**30 + 2**23, 2**32 - 1], "<u4"), [0, 64, 255]),
    "8 bits in 32": (tiff(range(256), "<u4"), list(range(256))),
    "every level": (png((256, 1), 16, 0, np.arange(256) * 257), list(range(256))),
    "not stretched": (tiff([0.4, 0.6], "<f4"), [102, 153]),
    "all black": (tiff([0, 0], "<u2"), [0, 0]),
    "0 is white": (tiff([0, 13107, 65535], "<u2", {262: 0}), [255, 204, 0]),
    "12 bits, declared": (tiff([0x33, 0x3F, 0xFF], "<u1", {256: 2, 258: 12}), [51, 255]),
    "compressed": (tiff([13107, 65535], ">u2", {259: 8}), [51, 255]),
    "colour": (tiff([[13107] * 3, [65535] * 3], ">u2"), [51, 255]),
    "icon": (saved(Image.new("I;16", (16, 16), 257 * 100), "ICO"), [100] * 16),
    "a black logo": (png((2, 1), 16, 6, [[0, 0, 0, 65535], [0, 0, 0, 0]]), [0, 0]),
}


@pytest.mark.parametrize("case", DEEP)
def test_a_deep_picture_has_the_levels_that_its_maker_meant(case):
    assert row_of(DEEP[case][0]) == DEEP[case][1]


def test_deep_grey_stays_clear_and_is_turned_upright():
    grey, exif = Image.fromarray(np.array([[1000, 1001, 65535]], np.uint16)), Image.Exif()
    exif[ORIENTATION] = 3
    pixels = row_of(saved(grey, "PNG", transparency=1000, exif=exif), "LA")
    assert pixels[:2] == [[255, 255], [3, 255]] and pixels[2][1] == 0


WHITE, LAYOUT = "do not tell what is white", "cannot be read"
UNCLEAR = {
    "12 bits in 16": (tiff([0, 4095], "<u2"), f"{WHITE}.* from 0 to 4095"),
    "14 bits in 16": (png((2, 1), 16, 0, [0, 16383]), WHITE),
    "12 bits of colour": (tiff([[4095, 0, 0]], "<u2"), WHITE),
    "8 bits of colour": (png((1, 1), 16, 2, [255, 0, 0]), WHITE),
    "12 bits, opaque": (png((1, 1), 16, 6, [4095, 0, 0, 65535]), WHITE),
    "16 bits in 32": (tiff([0, 65535], "<i4"), WHITE),
    "a mask": (tiff([0, 1], "<i4"), WHITE),
    "negative": (tiff([-1000, 30000], "<i2"), WHITE),
    "over 1": (tiff([0, 7], "<f4"), WHITE),
    "NaN": (tiff([np.nan, 1], "<f4"), WHITE),
    "64 bits": (tiff([0, 1], "<f8"), LAYOUT),
    "float colour": (tiff([[0, 0.5, 1]], "<f4"), LAYOUT),
    "compressed big-endian": (tiff([0, 100], ">i4", {259: 8}), LAYOUT),
    "planes": (tiff([[65535, 0, 0]], "<u2", {284: 2}), LAYOUT),
}


@pytest.mark.parametrize("case", UNCLEAR)
def test_a_depth_that_would_be_a_guess_is_refused_by_name(case):
    data, cause = UNCLEAR[case]
    with pytest.raises(ValueError, match=f"^scan .*{cause}"):
        prepare_picture(data, "scan")


@pytest.mark.parametrize(
    "kind, loop, plays",
    [
        *[("GIF", None, 1), ("GIF", 0, 0), ("GIF", 2, 3), ("GIF", 65_535, 65_535)],
        *[(kind, loop, loop) for kind in ("PNG", "WEBP") for loop in (0, 1, 3)],
        ("PNG", 10**6, 65_535),
    ],
)
def test_a_film_plays_as_often_as_it_did(kind, loop, plays):
    copy = copy_of(film(kind, loop=loop))
    assert copy.n_frames == 2 and copy.info["loop"] == plays


def test_the_poster_of_an_apng_is_not_one_of_its_frames():
    assert copy_of(film("PNG", 3, default_image=True)).n_frames == 2


LONG_GIF = film("GIF", 41)
HUGE = {
    "PNG": (png((13_000, 13_000)), r"\(13,000 by 13,000\).* 110 megapixels"),
    "over Pillow's limit": (png((60_000, 60_000)), ""),
    "clear": (png((8000, 8000), 8, 6), ".* 50 megapixels"),
    "thin": (png((1, 10**8)), ".*65,535"),
    "JPEG": (jpeg_claiming(16_000, 16_000), ".* 250 megapixels"),
    "progressive": (jpeg_claiming(11_000, 11_000, progressive=True), ".* 110 megapixels"),
    "float": (tiff([0], "<f4", {256: 8000, 257: 8000}), ".* 50 megapixels"),
    "film": (LONG_GIF[:6] + struct.pack("<HH", 7000, 7000) + LONG_GIF[10:], ".* 41 frames"),
    "icon": (struct.pack("<3H4B2H2I", 0, 1, 1, *[0] * 4, 1, 32, 99, 22) + png((10**4,) * 2), ""),
}


@pytest.mark.parametrize("case", HUGE)
def test_too_many_pixels_are_refused_before_decoding(case, monkeypatch):
    monkeypatch.setattr(ImageFile.ImageFile, "load_prepare", lambda _: pytest.fail("decoded"))
    data, detail = HUGE[case]
    with pytest.raises(ValueError, match=f"^huge has too many pixels.{detail}"):
        prepare_picture(data, "huge")
    assert Image.MAX_IMAGE_PIXELS < 10**8


def test_a_phones_200_megapixels_are_shown_with_pillows_own_limit_in_place():
    assert copy_of(jpeg_claiming(16_320, 12_240)).size == (SCREEN, 1200)
    assert Image.MAX_IMAGE_PIXELS < 10**8
