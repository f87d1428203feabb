"""The copies of a study's pictures that the page serves."""

import hashlib
from collections.abc import Iterator
from tempfile import TemporaryFile

from secs_core.experiments.trials import progress_bar
from secs_core.studies.page.items import Items
from secs_core.studies.pictures import Copy, prepare_picture

CHUNK = 2**16  # bytes: all that a slow download keeps in memory


class Images:
    """Made once at the start, so that later changes to the folder cannot matter.

    The copies lie in one nameless file, which needs one descriptor and is never left behind.
    """

    def __init__(self, items: Items) -> None:
        self.digests: dict[str, str] = {}
        self.thumbnails: dict[str, Copy] = {}
        self.widest = 0.0  # the greatest ratio of width to height
        self._file = TemporaryFile()  # noqa: SIM115 (it lasts as long as they do)
        self._spans: dict[str, range] = {}
        paths = {label: path for label, path in items.items() if path}
        for label, path in progress_bar(None, "picture", iterable=paths.items(), leave=False):
            picture = prepare_picture(data := path.read_bytes(), path.name)
            self.digests[label] = hashlib.sha256(data).hexdigest()
            self.thumbnails[label] = picture.thumbnail
            self.widest = max(self.widest, picture.aspect)
            start = self._file.tell()
            self._spans[label] = range(start, start + self._file.write(picture.screen.data))

    def size(self, label: str) -> int:
        return len(self._spans[label])

    def chunks(self, label: str) -> Iterator[bytes]:
        """The copy of screen size. Only one thread may read."""
        span = self._spans[label]
        for start in span[::CHUNK]:
            self._file.seek(start)
            yield self._file.read(min(CHUNK, span.stop - start))
