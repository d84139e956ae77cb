import pytest

from weldline.model import Scene, SceneObject


@pytest.fixture
def scene_of():
    return lambda position=None, rotation=None: Scene((SceneObject("Cube", position, rotation),))
