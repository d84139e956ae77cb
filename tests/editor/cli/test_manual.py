"""The manual's examples run, and print what it shows."""

import doctest
import re
from pathlib import Path

import pytest

from weldline.model import QuaternionSpline, Spline, edits
from weldline.model.formats import weld, weld_schema

DOCS = Path(__file__).parents[3] / "docs"


def page(name):
    return (DOCS / f"{name}.md").read_text(encoding="utf-8")


def blocks(name, language):
    found = re.findall(rf"```{language}\n(.*?)```", page(name), re.DOTALL)
    assert found
    return found


@pytest.mark.parametrize("name", ["scripting", "modes", "timing"])
def test_python_examples(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    examples = doctest.DocTestParser().get_doctest(
        "".join(blocks(name, "python")), {}, name, None, 0
    )
    result = doctest.DocTestRunner(verbose=False).run(examples)
    assert result.attempted
    assert not result.failed


def test_commands(weldline):
    Path("move.weld").write_text(blocks("file-format", "json")[0], encoding="utf-8")
    for example in "".join(blocks("command-line", "console")).split("$ weldline ")[1:]:
        line, _, shown = example.partition("\n")
        assert weldline(line).out == shown


def test_the_example_file_is_as_weldline_writes_it():
    example = blocks("file-format", "json")[0].encode()
    assert weld.encode(weld.decode(example)) == example


def test_every_field_of_the_file_is_described():
    records = [each for each in vars(weld_schema).values() if hasattr(each, "__struct_fields__")]
    for name in {name for each in records for name in each.__struct_fields__}:
        assert re.search(f'`"?{name}[`"]', page("file-format")), name


def test_the_table_of_modes_is_complete():
    rows = re.findall(r"^\| `(.+?)` \|.*?\|(.*?)\|(.*?)\|", page("modes"), re.MULTILINE)
    for column, kind in ((1, Spline), (2, QuaternionSpline)):
        assert {row[0] for row in rows if "yes" in row[column]} == {m.label for m in kind.MODES}


def test_the_listed_edits_exist():
    table = page("scripting").partition("Functions in `edits`")[2]
    assert set() < set(re.findall(r"`(\w+)`", table)) <= set(edits.__all__)
