import json
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator

from weldline.model.formats import weld
from weldline.model.formats.weld.schema import json_schema

ROOT = Path(__file__).parents[4]
FILES = [*ROOT.glob("resources/examples/*.weld"), *Path(__file__).parent.glob("*.weld")]
VALIDATOR = Draft202012Validator(json.loads(json_schema()))


def test_the_published_schema_is_fresh():
    published = json.loads((ROOT / "docs" / "weld.schema.json").read_bytes())
    assert published == VALIDATOR.schema, "run scripts/make_docs.py --text-only"
    Draft202012Validator.check_schema(published)


@pytest.mark.parametrize("file", FILES, ids=lambda each: each.name)
def test_the_examples_fit_it(file):
    VALIDATOR.validate(json.loads(file.read_bytes()))


def test_saved_scenes_fit_it(make):
    for _ in range(3):
        VALIDATOR.validate(json.loads(weld.encode(make.scene(fewest=1))))


@pytest.mark.parametrize("change", [{"version": 3}, {"colour": "red"}, {"objects": [{}]}])
def test_it_refuses_what_the_reader_does(change):
    assert not VALIDATOR.is_valid(json.loads(FILES[0].read_bytes()) | change)
