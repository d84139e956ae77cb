import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def shared():
    if "WELDLINE_SHARED" not in os.environ:
        pytest.skip("WELDLINE_SHARED does not name a folder of samples and judges")
    return Path(os.environ["WELDLINE_SHARED"])


@pytest.fixture(scope="session")
def samples(shared):
    return shared / "samples"
