import os
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
FENCED = re.compile(r"^( *)```(\w*)\n(.*?)^\1```", re.DOTALL | re.MULTILINE)


@pytest.fixture(scope="session")
def shared():
    if "WELDLINE_SHARED" not in os.environ:
        pytest.skip("WELDLINE_SHARED does not name a folder of samples and judges")
    return Path(os.environ["WELDLINE_SHARED"])


@pytest.fixture(scope="session")
def samples(shared):
    return shared / "samples"


class Page:
    """The README, or a page of the manual."""

    def __init__(self, name):
        self.path = ROOT / ("README.md" if name == "README" else f"docs/{name}.md")
        self.text = self.path.read_text(encoding="utf-8")

    def blocks(self, language):
        return [code for _, kind, code in FENCED.findall(self.text) if kind == language]

    @property
    def prose(self):
        return FENCED.sub("", self.text)


@pytest.fixture(scope="session")
def page():
    return Page
