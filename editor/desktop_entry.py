"""Puts Weldline in a Linux desktop's menu, as the program that opens `.weld` files."""

import os
import re
import shutil
import subprocess
import sys
from importlib.resources import files
from pathlib import Path

from ..model import WeldlineError
from ..model.storage import write_atomically

_ENTRY = """\
[Desktop Entry]
Type=Application
Name=Weldline
GenericName=Motion Editor
Comment=Edit the motion of objects and cameras, and see every jolt
Exec={command} %f
Icon=weldline
Categories=Graphics;3DGraphics;
MimeType=application/x-weldline;
StartupWMClass=Weldline
"""
_FILE_TYPE = b"""\
<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-weldline">
    <comment>Weldline scene</comment>
    <sub-class-of type="application/json"/>
    <icon name="weldline"/>
    <glob pattern="*.weld"/>
  </mime-type>
</mime-info>
"""


def install_desktop_entry() -> list[Path]:
    """Add this copy of Weldline to this user's menu, and return the files that were written."""
    if sys.platform != "linux":
        raise WeldlineError("a desktop entry is for Linux only")
    home = Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share")
    command = " ".join(map(_quoted, (sys.executable, str(Path(sys.argv[0]).resolve()))))
    icon = files(__package__.rpartition(".")[0] + ".resources") / "weldline.svg"
    contents = {
        home / "applications/weldline.desktop": os.fsencode(_ENTRY.format(command=command)),
        home / "mime/packages/weldline.xml": _FILE_TYPE,
        home / "icons/hicolor/scalable/apps/weldline.svg": icon.read_bytes(),
    }
    try:
        for path, data in contents.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(path, data)
    except (OSError, WeldlineError) as error:
        raise WeldlineError(f"Cannot write the desktop entry in {home}: {error}") from error
    for tool, folder in (
        ("update-mime-database", "mime"),
        ("update-desktop-database", "applications"),
    ):
        if shutil.which(tool):
            subprocess.run([tool, home / folder], capture_output=True, check=False)
    return list(contents)


def _quoted(argument: str) -> str:
    """Quote for the Desktop Entry Specification, which escapes as an argument, then as text."""
    escaped = re.sub(r'(["`$\\])', r"\\\1", argument).replace("%", "%%")
    return '"{}"'.format(escaped.replace("\\", "\\\\").replace("\n", "\\n"))
