"""Each public function, with each argument wrong in turn, works or raises `WeldlineError`."""

import inspect
import pickle

import numpy as np
import pytest

from weldline import model
from weldline.model import (
    Aim,
    Cut,
    Handle,
    Marker,
    QuaternionSpline,
    Scene,
    SceneObject,
    Spline,
    Timing,
    TrackId,
    WeldlineError,
    edits,
    euler,
    quaternion,
)

PATH = Spline.through([0, 1, 2], [(0, 0, 0), (1, 1, 0), (2, 0, 1)], "corner")
SPIN = QuaternionSpline.turning([0, 1, 2], (1, 0, 0, 0), [(0, 1, 0), (1, 0, 0)])
CUBE = SceneObject("Cube", PATH, SPIN, timing=Timing(pauses=[(1, 1)]))
SCENE = Scene((CUBE, SceneObject("Eye", kind="camera")), cuts=[Cut(1, "Eye")], markers=[Marker(1)])
WRONG = [None, "oops", [1.5, 2.5], [], 99, np.nan, PATH]
RIGHT = {
    "scene other copy before after": SCENE,
    "name": "Cube",
    "camera leader parent": "Eye",
    "names": ["Cube"],
    "which": TrackId("Cube", "position"),
    "track": PATH,
    "group": {"position": np.array([1])},
    "groups": {"Cube": {"position": np.array([1])}},
    "keys welds": [1],
    "key side order segment component degree count": 1,
    "index": 0,
    "value offset position centre turn factors velocity tcb pivot angles eye rate": (1, 0.5, 0),
    "points vector direction source turns": (1, 0.5, 0),
    "axis up target": (0, 0, 1),
    "rotation q a b start end": (1, 0, 0, 0),
    "matrix matrices": np.eye(3),
    "stroke": np.eye(3),
    "mode": model.Mode.AUTO,
    "aim": Aim("Eye"),
    "handle": Handle(0, 1),
    "pace": "constant",
    "forward": "+x",
    "channel": "position",
    "title new_name old_path new_path": "New",
    "hidden locked": True,
    "changes": {},
    "times": [0, 1.2, 2],
}
VALUES = {name: value for names, value in RIGHT.items() for name in names.split()}
CALLS = {
    **{name: getattr(edits, name) for name in edits.__all__},
    **{name: getattr(model, name) for name in ("continuity", "differences", "find_problems")},
    **{name: getattr(SCENE, name) for name in ("pose", "poses", "motion", "as_rotation", "only")},
    **{name: getattr(SCENE, name) for name in ("with_object", "with_objects", "camera_at")},
    **{name: getattr(quaternion, name) for name in ("multiply", "rotate", "slerp", "to_matrix")},
    **{name: getattr(PATH, name) for name in ("hermite", "bezier", "control_points", "shifted")},
    **{name: getattr(model, name) for name in ("Scene", "SceneObject", "Timing", "Limits", "Aim")},
    "to_euler": euler.to_euler,
    "from_euler": euler.from_euler,
    "path": PATH,
    "spin": SPIN,
    "through": Spline.through,
    "turning": QuaternionSpline.turning,
}


@pytest.mark.parametrize("name", CALLS)
def test_no_wrong_argument_fails_deep_inside(name):
    call, escaped = CALLS[name], []
    parameters = inspect.signature(call).parameters.values()
    named = [x for x in parameters if x.kind in (x.POSITIONAL_OR_KEYWORD, x.KEYWORD_ONLY)]
    right = {x.name: VALUES.get(x.name, 1.0) for x in named if x.default is x.empty}
    right |= {x.name: "xyz" for x in named if x.name == "order" and x.annotation is str}
    right |= {x.name: 0 for x in named if x.name == "axis" and x.annotation is int}
    for parameter in named:
        for wrong in WRONG:
            try:
                call(**right | {parameter.name: wrong})
            except WeldlineError:
                pass
            except Exception as error:
                escaped.append(f"{parameter.name}={wrong!r}: {error!r}"[:110])
    assert not escaped, "\n".join(escaped)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: edits.smooth("move.weld"), "`scene` must be a Scene or a Spline or a Quat"),
        (lambda: edits.set_mode(SCENE, "Cube", [1], "auto"), "TrackId"),
        (lambda: edits.set_timing(SCENE, "Cube", pase="constant"), "no setting 'pase'; choose"),
        (lambda: edits.add_objects(SCENE, PATH), "`added` must be a SceneObject, not <Spline"),
        (lambda: edits.set_limits(SCENE, "Cube", speed="fast"), "limit on speed"),
    ],
)
def test_the_message_names_the_argument(call, message):
    with pytest.raises(WeldlineError, match=message):
        call()


def test_a_bug_is_not_blamed_on_right_arguments():
    with pytest.raises(ZeroDivisionError):
        edits.fit(SCENE, ["Cube"], 0.01, progress=lambda _: 1 / 0)


def test_edits_can_be_sent_to_other_processes():
    assert pickle.loads(pickle.dumps(edits.fit)) is edits.fit
