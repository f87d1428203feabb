"""A tool: write one file, or all the files of a run, so that a failure spoils no earlier one.

Everything is first written under another name. Only the last step, `os.replace`, touches the
real files, and it needs no room on the disk.
"""

import json
import os
import shutil
import tempfile
import uuid
import weakref
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from secs_core.databases import is_database

FORMAT = 1  # of the list of a run's files


@contextmanager
def draft_of(path: Path) -> Iterator[Path]:
    """A file to write in place of `path`, which it replaces only if all goes well."""
    draft = path.with_name(f".{uuid.uuid4().hex}{path.suffix}")
    try:
        yield draft
        if path.is_file():
            shutil.copymode(path, draft)
        os.replace(draft, path)
    except OSError as error:
        raise _cannot_write(path, error, "Nothing was replaced") from error
    finally:
        draft.unlink(missing_ok=True)


class Outputs:
    """The files of one run, which replace those of the last run of the same `name`.

    Write them in `scratch`, then `publish`. Nothing else in `folder` is touched.
    """

    def __init__(self, folder: Path, name: str) -> None:
        self.folder = folder.absolute()
        self.scratch = Path(tempfile.mkdtemp(prefix="secs-"))
        weakref.finalize(self, shutil.rmtree, self.scratch, ignore_errors=True)
        self._list = self.folder / f".{name}.files"

    @property
    def earlier(self) -> set[str]:
        """The last run's files. A damaged list names none, and none may be outside the folder."""
        try:
            names = json.loads(self._list.read_bytes())["files"]
            return {
                name for name in names if not Path(name).anchor and ".." not in Path(name).parts
            }
        except OSError, ValueError, KeyError, TypeError:
            return set()

    def publish(self, replaces: Collection[str] = ()) -> None:
        """Put the files in place, and remove the last run's others, and any that it `replaces`."""
        files = filter(Path.is_file, self.scratch.rglob("*"))
        names = sorted(file.relative_to(self.scratch).as_posix() for file in files)
        stale = self.earlier.union(replaces).difference(names)
        # A database holds work that was paid for, so no later run may remove it as stale.
        listed = {name for name in names if not is_database(self.scratch / name)}
        self.folder.mkdir(parents=True, exist_ok=True)
        # A rename cannot cross from one disk to another, so the files move next door first.
        with tempfile.TemporaryDirectory(prefix=".secs-", dir=self.folder) as next_door:
            for name in names:
                self._copy(name, Path(next_door))
            self._write_list(listed | stale)  # if we stop half way, the next run clears up
            for name in names:
                try:
                    os.replace(Path(next_door, name), self.folder / name)
                except OSError as error:
                    advice = "Old and new files may be mixed. Close any that is open, and run again"
                    raise _cannot_write(self.folder / name, error, advice) from error
        for name in stale:
            (self.folder / name).unlink(missing_ok=True)
        self._write_list(listed)

    def _copy(self, name: str, next_door: Path) -> None:
        """Do all that could fail for one file, short of the rename."""
        copy, target = next_door / name, self.folder / name
        try:
            if target.is_dir():
                raise IsADirectoryError("a folder has that name")
            target.parent.mkdir(parents=True, exist_ok=True)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(self.scratch / name, copy)
            with copy.open("ab") as file:
                os.fsync(file.fileno())  # some disks report only now that they are full
        except OSError as error:
            raise _cannot_write(target, error, "Nothing was replaced") from error

    def _write_list(self, names: set[str]) -> None:
        with draft_of(self._list) as draft:
            draft.write_text(json.dumps({"format": FORMAT, "files": sorted(names)}), "utf-8")


def _cannot_write(path: Path, error: OSError, outcome: str) -> OSError:
    return type(error)(f"cannot write {path}: {error.strerror or error}. {outcome}")
