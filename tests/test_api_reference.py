"""The API reference is as the docstrings make it, and leaves no public name out."""

from importlib import import_module
from pathlib import Path

from weldline import model


def test_the_page_is_current(page, monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[1] / "scripts")
    current = page("api").text == import_module("api_reference").api_markdown()
    assert current, "run scripts/make_docs.py --text-only"


def test_every_public_name_is_on_it(page):
    text = page("api").text
    names = [*model.__all__, *(f"edits.{name}" for name in model.edits.__all__)]
    assert [each for each in names if f"## {each}\n" not in text and f"`{each}`" not in text] == []
