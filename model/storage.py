"""Reading files, and writing them so that a failure leaves the old one whole."""

import os
import secrets
import shutil
from pathlib import Path

from .errors import WeldlineError

LARGEST_FILE = 2**30


def read_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            too_large = os.fstat(file.fileno()).st_size > LARGEST_FILE
            # A pipe or a device has no size to ask for.
            data = b"" if too_large else file.read(LARGEST_FILE + 1)
    except OSError as error:
        raise WeldlineError(_cause(error)) from error
    if too_large or len(data) > LARGEST_FILE:
        raise WeldlineError(f"the file is larger than the limit of {LARGEST_FILE // 2**30} GiB")
    return data


def write_atomically(path: Path, data: bytes) -> None:
    """Write beside the file, then swap. A link still leads to it, and it keeps its permissions."""
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".{target.name[:40]}.{secrets.token_hex(4)}.tmp")
    try:
        if target.exists() and not target.is_file():
            raise WeldlineError("it is a folder or a device, not a file")
        if target.exists() and not os.access(target, os.W_OK):
            raise WeldlineError("the file is read-only")
        try:
            with draft.open("xb") as file:
                if target.exists():
                    shutil.copymode(target, draft)
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise WeldlineError(_cause(error)) from error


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
    return (error.strerror or str(error)).lower()
