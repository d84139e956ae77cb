import configparser
import re
import subprocess
import sys
from xml.etree import ElementTree

import pytest

from weldline.editor.cli import main

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="desktop entries are for Linux")


def test_the_entry_starts_this_copy_from_an_awkward_folder(tmp_path, monkeypatch):
    script = tmp_path / 'my "$apps` \\ 100%' / "weldline"
    script.parent.mkdir()
    script.write_text("import sys; print(sys.argv[1:])")
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    monkeypatch.setattr(sys, "argv", [str(script)])
    assert main(["--add-to-desktop"]) == 0
    file = configparser.ConfigParser(interpolation=None)
    file.read(tmp_path / "applications" / "weldline.desktop")
    entry = file["Desktop Entry"]
    # Once its string escapes and field codes are undone, the line is quoted as a shell's is.
    line = re.sub(
        "%(.)", lambda m: {"%": "%", "f": "a.weld"}[m[1]], entry["Exec"].replace("\\\\", "\\")
    )
    assert subprocess.check_output(line, shell=True, text=True) == "['a.weld']\n"
    (kind,) = ElementTree.parse(tmp_path / "mime" / "packages" / "weldline.xml").getroot()
    assert entry["MimeType"] == f"{kind.get('type')};"
    assert list(tmp_path.glob(f"icons/**/{entry['Icon']}.svg"))
