"""The manual's examples run and print what it shows, and its links lead somewhere."""

import doctest
import gc
import json
import re
import shlex
import sys
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest

from weldline.editor import application, requirements
from weldline.editor.cli import dispatch
from weldline.model import QuaternionSpline, Spline, edits, load, save
from weldline.model.formats import read, weld

PAGES = ["README", *sorted(each.stem for each in (Path(__file__).parents[3] / "docs").glob("*.md"))]
COMMANDS = {name: dispatch.command_named(name) for name in dispatch.COMMANDS}
CLOUD = """ply
format ascii 1.0
element vertex 2
property float x
property float y
property float z
end_header
0 0 0
1 2 3
"""


def split(line):
    """Up to any comment, pipe or redirection."""
    return shlex.split(re.split(r" [>|]", line)[0], comments=True)


@pytest.fixture
def files(weldline, page, robotics):
    """What the pages take their reader to have."""
    Path("move.weld").write_text(page("file-format").blocks("json")[0], encoding="utf-8")
    Path("flight.csv").write_text("0,0,0,0\n1,500,0,0\n2,500,800,0\n")
    robotics.write_bag(Path("drive.bag"), robotics.drive())
    Path("estimate.tum").write_text("1000.25 0 0 0 0 0 0 1\n1000.75 0 0 0 0 0 0 1\n")
    Path("walk.gpx").write_text(robotics.GPX)
    Path("waypoints.csv").write_text(page("drones").blocks("csv")[0])
    Path("point_cloud.ply").write_text(CLOUD)
    axes = [[1, 0, 0], [0, 1, 0], [0, 0, 1]]
    camera = {"rotation": axes, "width": 4, "height": 3, "fy": 3, "img_name": "a"}
    Path("cameras.json").write_text(json.dumps([camera | {"position": [x, 0, -4]} for x in (0, 1)]))
    Path("outputs/run").mkdir(parents=True)
    dataparser = {"transform": [[*row, 0] for row in axes], "scale": 0.5}
    Path("outputs/run/dataparser_transforms.json").write_text(json.dumps(dataparser))
    save(load("move.weld"), "baked.glb", for_blender=True)


@pytest.fixture
def run(weldline, files, qapp, monkeypatch):
    """Runs a command with small pictures and few of them. The editor only reads its file."""

    def opened(_, file, options):
        assert file is None or read(file, options)
        return 0

    monkeypatch.setattr(gc, "freeze", lambda: None)
    monkeypatch.setattr(requirements, "create_application", lambda: qapp)
    monkeypatch.setattr(application, "run_editor", opened)

    def output(line):
        words = split(line)
        if words == ["--add-to-desktop"] and sys.platform != "linux":
            return ""
        if words[:1] in (["render"], ["plot"]) and "--help" not in words:
            words += ["--size", "96x54" if words[0] == "render" else "640x480"]
            words += ["--fps", "1"] * (Path(words[2]).suffix in (".gif", ".mp4"))
        status, out, err = weldline(" ".join(words))
        assert status in ((0, 1) if words[:1] == ["check"] else (0,)), f"{line}: {err}"
        assert "has no effect" not in err
        return out

    return output


@pytest.mark.parametrize("name", PAGES)
def test_python_examples(name, page, files):
    known = {}
    # Blender's scripts are run in Blender, by the tests of the recipes.
    for code in (each for each in page(name).blocks("python") if "import bpy" not in each):
        if code.startswith(">>>"):
            examples = doctest.DocTestParser().get_doctest(code, known, name, None, 0)
            assert not doctest.DocTestRunner(verbose=False).run(examples, clear_globs=False).failed
            known = examples.globs
        else:
            exec(code, known)


@pytest.mark.parametrize("name", PAGES)
def test_commands(name, page, run):
    for example in "".join(page(name).blocks("console")).split("$ weldline ")[1:]:
        line, _, shown = example.partition("\n")
        assert run(line) == shown
    for script in page(name).blocks("sh"):
        for line in re.findall(r"^ *(?:\S*/)?weldline (.*)", script.replace("\\\n", ""), re.M):
            run(line)
    for line in re.findall(r"`weldline ([^`]+)`", page(name).prose):
        words = line.replace("[FILE]", "FILE").replace("FILE", "move.weld").split()
        # A command's bare name, or its pattern, is no example.
        if " ".join(words) not in COMMANDS and not {"COMMAND", "OUT"} & set(words):
            run(" ".join(words))


@pytest.mark.parametrize("name", COMMANDS)
def test_the_example_in_the_help_runs(name, run):
    (line,) = re.findall(r"^example:\n +weldline (.*)", run(f"{name} --help"), re.MULTILINE)
    command, _, *options = split(line)
    assert command == name
    run(" ".join([name, "move.weld", *options]))


def anchors(page):
    """As GitHub makes them from headings."""
    headings = re.findall(r"^#+ (.*)", page.prose, re.MULTILINE)
    return {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}


@pytest.mark.parametrize("name", PAGES)
def test_links(name, page):
    own = page(name)
    for link in re.findall(r'(?:\]\(|src="|href=")([^)"\s]+)', own.prose):
        if not (parts := urlsplit(link)).scheme:
            target = own.path.parent / unquote(parts.path) if parts.path else own.path
            assert target.exists(), link
            assert not parts.fragment or parts.fragment in anchors(page(target.stem)), link


def test_the_readme_lists_every_page(page):
    assert [name for name in PAGES[1:] if f"(docs/{name}.md)" not in page("README").text] == []


def test_the_example_file_is_as_weldline_writes_it(page):
    example = page("file-format").blocks("json")[0].encode()
    assert weld.encode(weld.decode(example)) == example


def test_every_field_of_the_file_is_described(page):
    records = [each for each in vars(weld.schema).values() if hasattr(each, "__struct_fields__")]
    for name in {name for each in records for name in each.__struct_fields__}:
        assert re.search(f'`"?{name}[`"]', page("file-format").text), name


def test_the_table_of_modes_is_complete(page):
    rows = re.findall(r"^\| `(.+?)` \|.*?\|(.*?)\|(.*?)\|", page("modes").text, re.MULTILINE)
    for column, kind in ((1, Spline), (2, QuaternionSpline)):
        assert {row[0] for row in rows if "yes" in row[column]} == {m.label for m in kind.MODES}


def test_the_listed_edits_exist(page):
    table = page("scripting").text.partition("Functions in `edits`")[2]
    assert set() < set(re.findall(r"`(\w+)`", table)) <= set(edits.__all__)
