"""Reading files, and writing them so that a failure leaves the old one whole."""

import errno
import os
import shutil
import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from zlib import crc32

from .errors import WeldlineError

LARGEST_FILE = 2**30  # bytes
Stamp = tuple[int, ...]  # a file's time of change, size and inode
# Empirical: time enough for a virus scanner, an indexer or a viewer to read a file and let it go.
_READERS_GRACE, _RETRY_PAUSE = 1.0, 0.02  # seconds
_OPEN_FILES_STAY = sys.platform == "win32"  # An open file cannot be renamed or replaced there.
_files_read = ContextVar[set[Path] | None]("files read", default=None)


class ConcurrentSaveError(WeldlineError):
    """Another save of the same file finished first, and cleared this draft as a leftover."""


class BackupError(WeldlineError):
    """The previous version could not be kept, so the file was left as it is."""


def real_path(path: str | Path) -> Path:
    """The absolute path with no symbolic links. Unlike `Path.resolve`, it accepts a link loop."""
    return Path(os.path.realpath(path))


@contextmanager
def recording_reads() -> Iterator[set[Path]]:
    """Collect the paths that `read_bytes` opens. An inner recording keeps its own."""
    token = _files_read.set(files := set[Path]())
    try:
        yield files
    finally:
        _files_read.reset(token)


def record_read(path: Path) -> None:
    """Count a file among those that were read, which writers then protect."""
    record_reads([path])


def read_opening(path: Path, count: int) -> bytes:
    """The first `count` bytes of a file of any size."""
    record_read(path)
    try:
        with path.open("rb") as file:
            return file.read(count)
    except OSError as error:
        raise WeldlineError(_cause(error)) from error


def record_reads(paths: Iterable[Path]) -> None:
    """Add files that a library has opened to those of `recording_reads`."""
    if (files := _files_read.get()) is not None:
        files.update(each.absolute() for each in paths)


def read_bytes(path: Path) -> bytes:
    """The whole file, if it is within the limit on size."""
    record_read(path)
    try:
        with path.open("rb") as file:
            size = os.fstat(file.fileno()).st_size
            too_large = size > LARGEST_FILE
            # Reading reserves all that it is asked for, and a pipe or a device has no size.
            data = b"" if too_large else file.read(size + 1)
            if len(data) > size:
                data += file.read(LARGEST_FILE - size)
    except OSError as error:
        raise WeldlineError(_cause(error)) from error
    if too_large or len(data) > LARGEST_FILE:
        raise WeldlineError(f"the file is larger than the limit of {LARGEST_FILE // 2**30} GiB")
    return data


def stamp_of(path: Path) -> Stamp:
    """A value that changes whenever the file does. It is empty if the file is missing."""
    try:
        facts = path.stat()
    except (OSError, ValueError):
        return ()
    return facts.st_mtime_ns, facts.st_size, facts.st_ino


def write_atomically(
    path: Path, data: bytes, like: Path | None = None, backup: bool = False
) -> None:
    """Write a file whole, or leave the old one as it is.

    `like` is a file whose permissions it should have, in place of its own. With `backup`, the old
    file is first copied to `backup_of(path)`.
    """
    while True:
        with suppress(ConcurrentSaveError):
            with drafts_of([path], like=like) as (draft,):
                draft.write_bytes(data)
                if backup and path.is_file():
                    _keep_backup(path, data)
            return


def backup_of(path: Path) -> Path:
    """Where a file's previous version is kept: beside the real file, so that its links hold."""
    return Path(f"{real_path(path)}.bak")


def _keep_backup(path: Path, replacement: bytes) -> None:
    backup = backup_of(path)
    try:
        previous = read_bytes(path)
        # Saving again with no change must not push out the version before.
        if previous and not (previous == replacement and backup.exists()):
            if backup.is_symlink():  # The user never named it, so it must not lead elsewhere.
                backup.unlink()
            write_atomically(backup, previous, like=path)
    except (WeldlineError, OSError) as error:
        raise BackupError(f"the version before it could not be kept: {error}") from error


@contextmanager
def drafts_of(
    files: Sequence[Path], make_folder: bool = False, like: Path | None = None
) -> Iterator[list[Path]]:
    """Yield a temporary path for each file, and rename them all into place if no error is raised.

    The files must share a folder. Each keeps its permissions, or takes those of `like`. A single
    file is written through its symbolic link. Drafts that a killed process left are removed.
    """
    files = [real_path(files[0])] if len(files) == 1 else files
    folder = files[0].parent
    # On the same drive as the files, so that swapping is only renaming.
    beside = folder.parent if make_folder and not folder.exists() else folder
    prefix = f".weldline-{crc32(os.fsencode(files[0].name)):08x}-"
    scratch, begun = _scratch_in(beside, prefix), False
    drafts = [scratch / each.name for each in files]
    try:
        scratch.mkdir()
        begun = True
        for file, draft in zip(files, drafts, strict=True):
            _prepare_draft(file, draft, like or file)
        yield drafts
        for draft in drafts:
            with draft.open("r+b") as written:
                os.fsync(written.fileno())
        folder.mkdir(exist_ok=True)
        for file, draft in zip(files, drafts, strict=True):
            _replace(file, draft)
    except OSError as error:
        if begun and isinstance(error, FileNotFoundError) and beside.exists():
            raise ConcurrentSaveError("another program wrote the same file meanwhile") from error
        raise WeldlineError(_cause(error)) from error
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
    # The files are in place by now, and not every system can flush or list a folder.
    with suppress(OSError):
        _flush_folder(folder)
    with suppress(OSError):
        for leftover in list(beside.glob(f"{prefix}*.tmp")):
            # It may be another save's, still under way. Renamed first, it vanishes at one stroke,
            # where Windows would refuse access to a draft that is being deleted.
            with suppress(OSError):
                shutil.rmtree(leftover.rename(_scratch_in(beside, prefix)))


def _scratch_in(folder: Path, prefix: str) -> Path:
    return folder / f"{prefix}{os.urandom(4).hex()}.tmp"


def _prepare_draft(file: Path, draft: Path, like: Path) -> None:
    """Refuse a file that cannot be replaced, and give its draft the owner and mode of `like`."""
    if file.exists() and not file.is_file():
        raise WeldlineError(f"{file.name} is a folder or a device, not a file")
    if file.exists() and not os.access(file, os.W_OK):
        raise WeldlineError(f"{file.name} is read-only")
    if like.exists():
        draft.touch()
        with suppress(OSError, AttributeError):  # Not everyone may, and Windows has no owners.
            os.chown(draft, like.stat().st_uid, like.stat().st_gid)
        shutil.copymode(like, draft)


def _replace(file: Path, draft: Path) -> None:
    """Rename a draft into place. Where a reader prevents that, wait for it, and then copy."""
    deadline = time.monotonic() + _READERS_GRACE
    while _OPEN_FILES_STAY and time.monotonic() < deadline:
        with suppress(PermissionError):
            draft.replace(file)
            return
        time.sleep(_RETRY_PAUSE)
    if _OPEN_FILES_STAY and file.exists():
        _copy_into(file, draft)
    else:
        draft.replace(file)


def _copy_into(file: Path, draft: Path) -> None:
    """Write over a file in place, which most readers allow."""
    with draft.open("rb") as source:
        try:
            with file.open("r+b") as target:
                # First, so that a full disk or a mapped file is met before a byte has changed.
                target.truncate(draft.stat().st_size)
                shutil.copyfileobj(source, target)
                target.flush()
                os.fsync(target.fileno())
        except PermissionError as error:
            cause = f"another program has locked {file.name}, or you may not change it"
            raise WeldlineError(cause) from error


def _flush_folder(folder: Path) -> None:
    """Write the folder's entries to the disk, so that a power cut cannot undo the renaming."""
    handle = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(handle)
    finally:
        os.close(handle)


def real_folder(file: Path) -> Path:
    """The folder that a file really lies in, at the end of any symbolic links."""
    return real_path(file).parent


def link_to(file: str, folder: Path) -> str:
    """A file as a scene in `folder` names it: relative, so that the two can move together."""
    try:
        return Path(os.path.relpath(file, os.path.realpath(folder))).as_posix()
    except ValueError:  # It is on another drive.
        return Path(file).as_posix()


def linked(link: str, folder: Path) -> str:
    """The reverse of `link_to`. The file need not exist."""
    return os.path.normpath(Path(os.path.realpath(folder), link))


def _cause(error: OSError) -> str:
    """The system's words for an error. Those for a missing file are the same on every system."""
    if isinstance(error, FileNotFoundError):
        return os.strerror(errno.ENOENT).lower()
    return (error.strerror or str(error)).lower()
