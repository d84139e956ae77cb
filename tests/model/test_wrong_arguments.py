"""All that is exported, with each argument wrong in turn, works or raises `WeldlineError`."""

import inspect
import pickle
from collections.abc import Iterator
from enum import Enum
from functools import cached_property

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
    quaternion,
)
from weldline.model.edits import presets

PATH = Spline.through([0, 1, 2], [(0, 0, 0), (1, 1, 0), (2, 0, 1)], "corner")
SPIN = QuaternionSpline.turning([0, 1, 2], (1, 0, 0, 0), [(0, 1, 0), (1, 0, 0)])
JOLT = Spline.through([0, 1, 2], [0, 1, 0], "linear")
CUBE = SceneObject("Cube", PATH, SPIN, timing=Timing(pauses=[(1, 1)]))
SCENE = Scene((CUBE, SceneObject("Eye", kind="camera")), cuts=[Cut(1, "Eye")], markers=[Marker(1)])
WRONG = [None, "oops", [1.5, 2.5], [], [[1], [2, 3]], np.ones((2, 5)), 9, np.nan, object(), PATH]
RIGHT = {
    "scene other copy before after": SCENE,
    "name": "Cube",
    "camera leader parent": "Eye",
    "names": ["Cube"],
    "obj": CUBE,
    "objects": [CUBE],
    "which": TrackId("Cube", "position"),
    "track earlier": PATH,
    "group": {"position": np.array([1])},
    "groups": {"Cube": {"position": np.array([1])}},
    "keys welds pieces firsts": np.array([1]),
    "fractions": np.array([0.5]),
    "key side order segment segments component degree count": 1,
    "index": 0,
    "value offset position centre turn factors velocity tcb pivot angles eye rate": (1, 0.5, 0),
    "points vector direction source turns": (1, 0.5, 0),
    "axis up target": (0, 0, 1),
    "rotation q a b start end": (1, 0, 0, 0),
    "matrix matrices stroke values velocities": np.eye(3),
    "quaternions": np.eye(4)[:3],
    "mode": model.Mode.AUTO,
    "aim": Aim("Eye"),
    "handle": Handle(0, 1),
    "pace": "constant",
    "forward": "+x",
    "channel": "position",
    "title new_name old_path new_path": "New",
    "path file": "scene.weld",
    "hidden locked loop": True,
    "changes": {},
    "times": np.array([0, 1.2, 2]),
}
VALUES = {name: value for names, value in RIGHT.items() for name in names.split()}
# For the names that mean different things in different functions.
VALUES_BY_TYPE = {
    ("order", str): "xyz",
    ("axis", int): 0,
    ("side", model.Side): "left",
    ("start", float): 0.0,
    ("before", model.Array): (0, 1, 0),
    ("after", model.Array): (1, 1, 0),
}


def is_ours(thing):
    return str(getattr(thing, "__module__", "")).startswith("weldline.")


def examples():
    """A value of each of Weldline's types that the properties of these lead to."""
    timed = edits.set_timing(edits.set_limits(SCENE, "Cube", speed=1), "Cube", pace="limits")
    waiting = [SCENE, SCENE.played("Cube"), SCENE.transform("Cube", 1), timed.played("Cube")]
    waiting += [model.continuity(PATH), model.find_problems(JOLT), model.GeoOrigin(1, 2, 3)]
    waiting += [model.Sampler(np.ones(1), 0), model.Sound("beat.wav")]
    waiting += [
        Spline.through([0, 1, 2], [0, 1, 0], "min-snap").snap_runs,
        *PATH.columns().values(),
    ]
    found = {}
    for value in waiting:
        if isinstance(value, list | tuple):
            waiting += value
        if is_ours(kind := type(value)) and kind not in found:
            found[kind] = value
            lazy = inspect.getmembers(kind, lambda x: isinstance(x, property | cached_property))
            waiting += getattr(value, "__dict__", {}).values()
            waiting += [getattr(value, name) for name, _ in lazy]
    return found


EXAMPLES = examples()


def callables(owner, prefix=""):
    """Each exported function and class by its name, with the methods of those in `EXAMPLES`."""
    for name in getattr(owner, "__all__", None) or dir(owner):
        member = inspect.getattr_static(owner, name, None) if type(owner) in EXAMPLES else None
        if name[0] == "_" and name not in ("__call__", "__getitem__"):
            continue
        if isinstance(member, property | cached_property):
            continue
        member = getattr(owner, name)
        if inspect.ismodule(member) and owner is model:
            yield from callables(member, f"{name}.")
        elif inspect.isroutine(member) and is_ours(member):
            if not inspect.ismodule(owner) or member.__module__.startswith(owner.__name__):
                yield prefix + name, member
        elif owner is model and inspect.isclass(member) and is_ours(member):
            abstract = inspect.isabstract(member) or getattr(member, "_is_protocol", False)
            if not abstract and not issubclass(member, dict | Enum | Exception):
                yield name, member
            if member in EXAMPLES:
                yield from callables(EXAMPLES[member], f"{name}.")


CALLS = dict([*callables(model), *callables(presets, "presets.")])


def run(call, positional, arguments):
    keywords = {name: value for name, value in arguments.items() if name not in positional}
    result = call(*map(arguments.get, positional), **keywords)
    return list(result) if isinstance(result, Iterator) else result


def parameters_of(call):
    return list(inspect.signature(call).parameters.values())


def right_value(parameter):
    name, hint = parameter.name, parameter.annotation
    value = VALUES_BY_TYPE.get((name, hint), VALUES.get(name, EXAMPLES.get(hint, 1.0)))
    return np.array(value, float) if hint == model.Array and np.ndim(value) < 2 else value


def right_arguments(call):
    named = (x for x in parameters_of(call) if x.kind not in (x.VAR_POSITIONAL, x.VAR_KEYWORD))
    return {x.name: right_value(x) for x in named if x.default is x.empty}


def names_to_try(call):
    """Its parameters, with the known keywords in place of `**changes`, and one that is unknown."""
    for each in parameters_of(call):
        if each.kind == each.VAR_KEYWORD:
            (typed, *_) = getattr(each.annotation, "__args__", [None])
            yield from getattr(typed, "__annotations__", ())
            yield "unknown"
        elif each.kind != each.VAR_POSITIONAL:
            yield each.name


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("owner", sorted({name.rpartition(".")[0] for name in CALLS}))
def test_no_wrong_argument_fails_deep_inside(owner, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    model.save(SCENE, "scene.weld")
    escaped = []
    for name, call in CALLS.items():
        if name.rpartition(".")[0] != owner:
            continue
        right = right_arguments(call)
        positional = [x.name for x in parameters_of(call) if x.kind == x.POSITIONAL_ONLY]
        for parameter in names_to_try(call):
            for wrong in WRONG:
                try:
                    run(call, positional, right | {parameter: wrong})
                except WeldlineError:
                    pass
                except Exception as error:
                    escaped.append(f"{name}({parameter}={wrong!r:.20}): {error!r:.80}")
    assert not escaped, "\n".join(escaped)


def test_the_search_finds_every_kind_of_callable():
    wanted = "edits.fit quaternion.slerp presets.orbit bend_clear Lens Spline.through"
    assert {*wanted.split(), "Spline.key_at", "Scene.topmost", "Transform.to_world"} < CALLS.keys()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: edits.smooth("move.weld"), "`scene` must be a Scene or a Spline or a Quat"),
        (lambda: edits.set_mode(SCENE, "Cube", [1], "auto"), "TrackId"),
        (lambda: edits.set_timing(SCENE, "Cube", pase="constant"), "no setting 'pase'; choose"),
        (lambda: edits.add_objects(SCENE, PATH), "`added` must be a SceneObject, not <Spline"),
        (lambda: edits.set_limits(SCENE, "Cube", speed="fast"), "limit on speed"),
        (lambda: SCENE.with_settings("Cube", hiden=True), "SceneObject: .* 'hiden'"),
        (lambda: SCENE.track(TrackId("Cube", [])), r"must be a TrackId\(name, channel\)"),
        (lambda: PATH.key_at("end"), "key_at: `time` must be a finite number, not 'end'"),
        (lambda: quaternion.multiply(np.eye(4), np.eye(4)[:3]), r"`b` of shape \(3, 4\)"),
        (lambda: SCENE.only(x for x in [[]]), "cannot work with `names`"),
        (lambda: edits.shift_group(SCENE, "Cube", {"position": np.ones(1)}, 1), "whole numbers"),
        (lambda: edits.set_group_mode(SCENE, "Cube", {}, "natrual"), "no mode 'natrual'"),
        (lambda: model.Mode("auto"), "'auto' is not a Mode; its members are"),
    ],
)
def test_the_message_names_the_argument(call, message):
    with pytest.raises(WeldlineError, match=message):
        call()


def test_a_bug_is_not_blamed_on_right_arguments():
    with pytest.raises(ZeroDivisionError):
        edits.fit(SCENE, ["Cube"], 0.01, progress=lambda _: 1 / 0)


@pytest.mark.parametrize("function", [edits.fit, quaternion.slerp, model.differences, Scene.poses])
def test_functions_can_be_sent_to_other_processes(function):
    assert pickle.loads(pickle.dumps(function)) is function
