"""Formats from other packages. The sound one is the manual's example."""

import pytest

from weldline.editor.cli import main
from weldline.model import WeldlineError, WeldlineWarning, load, save
from weldline.model.formats import plugins

WAY = "WAY\n0;0;0;0\n2;4;0;0\n"
HEAD = "from weldline.model.formats import Format\nFORMAT = Format({}, __name__, binary=True)\n"


def test_a_script_reads_and_writes_it(way_plugin, file_of, flight, tmp_path):
    with pytest.warns(WeldlineWarning, match="Only positions"):
        save(flight, tmp_path / "out.way")
    assert load(tmp_path / "out.way").pose("out", 2)[0] == pytest.approx([3, 0, 1])
    for name in ("a.WAY", "a.txt", "a.csv", "a.other"):
        assert load(file_of(WAY, name)).pose("a", 2)[0] == pytest.approx([4, 0, 0])


def test_the_commands_list_it_and_take_its_name(way_plugin, file_of, tmp_path, capsys):
    table = file_of("t,x,y,z\n0,0,0,0\n1,5,0,0\n")
    assert main(["convert", str(table), str(tmp_path / "out.dat"), "--to", "way"]) == 0
    assert (tmp_path / "out.dat").read_text().endswith("1.0;5.0;0.0;0.0\n")
    assert main(["info", str(tmp_path / "out.dat"), "--from", "way"]) == 0
    with pytest.raises(SystemExit):
        main(["convert", "--help"])
    assert " ".join(capsys.readouterr().out.split()).count(", way") == 2


def test_it_may_read_a_file_that_would_be_refused_by_its_signature(install_plugin, file_of):
    code = "from weldline.model import Scene\ndef read(source): return Scene(fps=7)"
    install_plugin("ulog", HEAD.format("'ulog', 'ULog', ('.ulg',)") + code)
    assert load(file_of(b"ULog\x01\x125" + bytes(20), "a.ulg")).fps == 7


def test_a_scene_and_a_recording_open_without_looking_for_plugins(way_plugin, flight, tmp_path):
    for name in ("a.weld", "a.tum"):
        save(flight, tmp_path / name)
    for file in (tmp_path / "a.weld", (tmp_path / "a.tum").rename(tmp_path / "a.txt")):
        assert main(["info", str(file)]) == 0
    assert plugins.load_plugins.cache_info().currsize == 0


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("import not_installed", "ModuleNotFoundError"),
        ("raise SystemExit(3)", "SystemExit"),
        ("FORMAT = 3", "must be a Format, not int"),
        (HEAD.format("'bad', 'Bad', '.bad'"), "suffixes must be a tuple"),
        (HEAD.format("'CSV', 'Bad', ('.bad',)"), "a format 'csv' already"),
    ],
)
def test_one_that_cannot_load_is_named(install_plugin, way_plugin, file_of, caplog, code, cause):
    install_plugin("bad", code)
    assert load(file_of("t,x,y,z\n0,0,0,0\n")).objects
    assert load(file_of(WAY, "a.way")).objects
    assert len(caplog.messages) == 1
    for name in (None, "bad"):
        with pytest.raises(WeldlineError, match=f"The plug-in bad .* not be loaded: .*{cause}"):
            load(file_of("words", "a.bad"), name)


def test_one_that_fails_at_work_harms_no_other_file(install_plugin, file_of, flight):
    code = "def recognises(_): 1 / 0\ndef read(_): {}['x']\ndef write(_): return 'text'"
    install_plugin("bad", HEAD.format("'bad', 'Bad', ('.bad',)") + code)
    assert load(file_of("t,x,y,z\n0,0,0,0\n")).objects
    with pytest.raises(WeldlineError, match="the plug-in for bad failed: KeyError"):
        load(file := file_of("kept", "a.bad"))
    with pytest.raises(WeldlineError, match="write gave str, not bytes"):
        save(flight, file)
    assert file.read_text() == "kept"
