import numpy as np
import pytest

from weldline.model import Scene, SceneObject


@pytest.fixture
def one():
    return lambda *tracks, **layers: Scene((SceneObject("Cube", *tracks, **layers),))


@pytest.fixture
def along_x():
    return lambda *places: np.outer(places, (1, 0, 0))
