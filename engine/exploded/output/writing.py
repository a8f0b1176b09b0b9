"""Writing files whole, or not at all."""

import os
import shutil
import signal
import stat
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path
from secrets import token_hex
from typing import IO

from exploded.basics.errors import Error
from exploded.basics.wording import in_units

ENDING = [each for each in signal.Signals if each.name in ("SIGTERM", "SIGHUP")]


@contextmanager
def whole_file(path: Path) -> Iterator[IO[bytes]]:
    """What was at `path` stays there until the new file is complete."""
    check_room(path)
    with _unwinding(), _explained(path), _beside(path) as draft:
        with _opened(draft, like=path) as file:
            yield file
        draft.replace(path.resolve())  # A link stays a link.


def whole_files(
    writers: Mapping[Path, Callable[[IO[bytes]], object]], removed: Iterable[Path] = ()
) -> None:
    """Files that belong together. Either all are replaced or `removed`, or none is."""
    removed = [path for path in removed if path.exists()]
    for path in [*writers, *removed]:
        check_room(path)
    with _unwinding(), ExitStack() as hidden, ExitStack() as undo:
        drafts = {path: hidden.enter_context(_beside(path)) for path in writers}
        for path, write in writers.items():
            with _explained(path), _opened(drafts[path], like=path) as file:
                write(file)
        # The earlier files all leave first, so that not even a crash mixes them with the new.
        moves = [
            (path, earlier, hidden.enter_context(_beside(earlier)))
            for path in reversed([*writers, *removed])
            if (earlier := path.resolve() if path in writers else path).exists()
        ]
        moves += [(path, draft, path.resolve()) for path, draft in drafts.items()]
        for path, start, end in moves:
            undo.callback(_move_back, start, end)
            with _explained(path):
                start.replace(end)
        undo.pop_all()


def check_room(path: Path, needed: int = 0, less: str = "less") -> None:
    """Refuse, before any work, a file that could not be written."""
    with _explained(path):
        if os.path.lexists(path):
            with suppress(FileNotFoundError):  # A link may lead to a file that is yet to be made.
                _check_replaceable(path)
        if not path.parent.is_dir():
            raise Error(f"There is no folder {path.parent}. Make it first.")
        folder = path.resolve().parent
        free = shutil.disk_usage(folder).free
    if not os.access(folder, os.W_OK):
        raise Error(f"The folder {folder} cannot be written to. Choose another place.")
    if needed > free:
        raise Error(
            f"That needs {in_units(needed)}, and the disk of {path.parent.absolute()} has "
            f"{in_units(free)} free. Choose {less}, or another disk."
        )


def start_of(path: Path, count: int) -> bytes:
    """The first bytes of the file that would be replaced, which tell what it is."""
    with _explained(path), suppress(FileNotFoundError), path.open("rb") as file:
        return file.read(count)
    return b""


def _check_replaceable(path: Path) -> None:
    """A rename asks only the folder's leave, and root is allowed anything."""
    mode = path.stat().st_mode
    if not stat.S_ISREG(mode):
        raise Error(f"{path} is not a file, so it cannot be replaced. Choose another name.")
    if not (mode & 0o222 and os.access(path, os.W_OK)):
        raise Error(f"{path} is read-only. Choose another name, or make it writable.")


@contextmanager
def _beside(path: Path) -> Iterator[Path]:
    """A hidden name on the same disk. What still has that name at the end is removed."""
    target = path.resolve()
    hidden = target.with_name(f".{target.name[:40]}.{token_hex(4)}.partial")
    try:
        yield hidden
    finally:
        with suppress(OSError):
            hidden.unlink()


@contextmanager
def _opened(draft: Path, like: Path) -> Iterator[IO[bytes]]:
    """At no moment can more people read it than could read the file that it replaces."""
    replaces = like.exists()
    with open(draft, "xb", opener=partial(os.open, mode=0o600 if replaces else 0o666)) as file:
        if replaces:
            _copy_access(like, draft)
        yield file
        if replaces:  # Or a power cut could leave neither file.
            file.flush()
            os.fsync(file.fileno())


def _copy_access(earlier: Path, draft: Path) -> None:
    status = earlier.stat()
    if hasattr(os, "chown"):
        for owner, group in (-1, status.st_gid), (status.st_uid, -1):
            with suppress(OSError):  # Only root can give a file away.
                os.chown(draft, owner, group)
    with suppress(OSError):  # Some disks, such as a memory stick, keep no permissions.
        shutil.copystat(earlier, draft)  # With its access control list.
        if draft.stat().st_gid != status.st_gid:
            draft.chmod(status.st_mode & ~stat.S_IRWXG)


def _move_back(start: Path, end: Path) -> None:
    if not start.exists():
        end.replace(start)


@contextmanager
def _unwinding() -> Iterator[None]:
    """A signal that would end the process on the spot lets it clean up, and then ends it."""
    caught = []

    def unwind(number: int, frame: object) -> None:
        caught.append(number)
        if len(caught) == 1:
            raise SystemExit(128 + number)

    is_main = threading.current_thread() is threading.main_thread()  # No other has handlers.
    taken = [each for each in ENDING if is_main and signal.getsignal(each) == signal.SIG_DFL]
    try:
        for each in taken:
            signal.signal(each, unwind)
        yield
    finally:
        for each in taken:
            signal.signal(each, signal.SIG_DFL)
        if caught:
            signal.raise_signal(caught[0])


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise Error(f"Cannot write {path}: {error.strerror}. Choose another place.") from None
