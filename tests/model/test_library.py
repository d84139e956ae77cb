"""What a program that uses SciPy, a type checker or a notebook relies on."""

import inspect
import pickle
from dataclasses import fields
from importlib.metadata import version
from typing import get_args, get_origin, get_type_hints
from xml.etree import ElementTree

import numpy as np
import pytest
from scipy.integrate import quad
from scipy.interpolate import CubicSpline
from scipy.spatial.transform import Rotation, RotationSpline

from weldline import model
from weldline.model import (
    QuaternionSpline,
    Rest,
    Scene,
    SceneObject,
    Spline,
    WeldlineError,
    continuity,
    edits,
    find_problems,
    quaternion,
)
from weldline.model.formats import FORMATS, ReadOptions, WriteOptions
from weldline.model.formats.tables import roles

TIMES, BETWEEN = np.array([0, 1, 2.5, 3]), np.linspace(0.05, 2.95, 12)
KEYS = Rotation.from_rotvec([(0.3, 0, 1), (0.5, 0.6, 1), (0, 1, 0.4), (0, 1.2, 0)])
SPIN = QuaternionSpline.through(TIMES, KEYS, "natural")


def test_rotations_go_in_and_come_out():
    assert SPIN.as_rotation(TIMES).approx_equal(KEYS).all()
    assert SPIN.as_rotation(1.0).single
    scene = Scene((SceneObject("A", rest=Rest(rotation=KEYS[0])), SceneObject("B", parent="A")))
    turned = edits.turn_to(scene, "B", 0, KEYS[1]).as_rotation("B", 0)
    assert turned.approx_equal(KEYS[0] * KEYS[1])
    assert quaternion.rotate(KEYS, (1, 2, 3)) == pytest.approx(KEYS.apply((1, 2, 3)))
    with pytest.raises(WeldlineError, match="QuaternionSpline"):
        Spline.through(TIMES, KEYS)


def test_body_rates_are_those_of_scipy():
    line = QuaternionSpline.through([0, 2], KEYS[:2], "linear")
    assert line(0.7, 1, frame="body") == pytest.approx(RotationSpline([0, 2], KEYS[:2])(0.7, 1))
    step = SPIN.as_rotation(BETWEEN - 1e-5).inv() * SPIN.as_rotation(BETWEEN + 1e-5)
    assert SPIN(BETWEEN, 1, frame="body") == pytest.approx(step.as_rotvec() / 2e-5, abs=1e-7)
    motion = Scene((SceneObject("A", rotation=SPIN),)).motion("A", BETWEEN, order=3)
    for order in (2, 3):
        early, late = (SPIN(BETWEEN + each, order - 1, frame="body") for each in (-1e-5, 1e-5))
        assert SPIN(BETWEEN, order, frame="body") == pytest.approx((late - early) / 2e-5, abs=1e-6)
        assert motion.body_angular[order] == pytest.approx((late - early) / 2e-5, abs=1e-6)


def test_a_scalar_spline_gives_scalars():
    values = [0, 2, -1, 4]
    spline, judge = (
        Spline.through(TIMES, values, "natural"),
        CubicSpline(TIMES, values, bc_type="natural"),
    )
    for order in range(3):
        assert isinstance(spline(0.5, order), float)
        assert spline(BETWEEN.reshape(3, 4), order) == pytest.approx(
            judge(BETWEEN.reshape(3, 4), order)
        )
    others = Spline.bezier(values), Spline.hermite(TIMES, values, values), spline.shifted([1], 1)
    assert all(
        isinstance(each(0.5), float) for each in (*others, pickle.loads(pickle.dumps(spline)))
    )
    assert continuity(spline).classes.min() == model.Smoothness.C2
    assert Spline.through(TIMES, np.c_[values])(0.5).shape == spline.as_rows(0.5).shape == (1,)
    assert SceneObject("Eye", field_of_view=spline).field_of_view == spline


def test_lengths():
    path = Spline.through(TIMES, KEYS.as_rotvec())
    for track in (path, SPIN):
        wanted = quad(lambda t, track=track: np.linalg.norm(track(t, 1)), 0, 3, points=TIMES)[0]
        assert track.length == pytest.approx(wanted, rel=1e-7)


@pytest.mark.parametrize(
    "track", [SPIN, Spline.through(TIMES, [0, 1, 1, 0], "step"), Spline.through([1], [2])]
)
def test_a_notebook_gets_a_line_for_each_component_and_rate(track):
    lines = ElementTree.fromstring(track._repr_svg_()).findall("{*}polyline")
    assert len(lines) == track.values.shape[1] + 2 * track.rate_dimensions
    points = np.array([each.split(",") for each in lines[0].get("points").split()], float)
    assert np.ptp(points[:, 1]) > 5 or len(track) == 1


@pytest.mark.parametrize("width", [0, 1, 2, 3, 7, "rotation"])
def test_edits_take_a_bare_spline(width):
    times = np.linspace(0, 4, 241)
    waves = np.sin(np.outer(times, [1, 1.5, 2, 0.7, 1.2, 1.8, 0.4]))
    noise = np.random.default_rng(1).normal(0, 0.005, waves.shape)

    def made(values, rows=slice(None)):
        if width == "rotation":
            return QuaternionSpline.through(
                times[rows], Rotation.from_rotvec(values[rows, :3]), "linear"
            )
        return Spline.through(
            times[rows], values[rows, :width] if width else values[rows, 0], "linear"
        )

    def error(track):
        return np.abs(track(times) - clean(times))

    clean, noisy, keyed = made(waves), made(waves + noise), made(waves, slice(None, None, 60))
    fitted, repaired = edits.fit(clean, tolerance=0.001), edits.repair(keyed)
    assert len(fitted) < 30 and np.linalg.norm(np.c_[error(fitted)], axis=1).max() < 0.001
    assert error(edits.smooth(noisy)).mean() < error(noisy).mean() / 2
    assert find_problems(keyed) and not find_problems(repaired)
    assert np.shape(repaired(1.0)) == np.shape(keyed(1.0))
    assert repaired(keyed.times) == pytest.approx(keyed(keyed.times))


def test_a_spline_of_many_components_is_judged_as_a_whole():
    values = np.zeros((3, 5))
    values[:, 0], values[2, 4] = (0, 1, 2), 1
    bent = Spline.through([0, 1, 2], values, ["linear", "linear", "level"])
    assert [(each.time, each.kind) for each in find_problems(bent)] == [(1, "kink")]
    assert edits.calm(bent, 0.3)(1.0).shape == (5,) and edits.repair(bent).up == bent.up


def test_the_typed_names_are_the_real_ones():
    assert model.__version__ == version("weldline")
    for names, kind in ((model.WeldMode, Spline), (model.RotationMode, QuaternionSpline)):
        assert set(get_args(names)) == {mode.label for mode in kind.MODES}
    for keywords, record in {
        model.LoadKeywords: ReadOptions,
        model.SaveKeywords: WriteOptions,
        model.TimingChanges: model.Timing,
        model.LimitChanges: model.Limits,
        model.LensChanges: model.Lens,
        model.ShakeChanges: model.Shake,
    }.items():
        assert keywords.__annotations__.keys() == {x.name for x in fields(record)} - {"format"}
    assert set(get_args(model.ReadFormat)) == {each.name for each in FORMATS if each.readable}
    assert set(get_args(model.WriteFormat)) == {each.name for each in FORMATS if each.writable}
    for option, (_, units) in roles.UNITS.items():
        assert get_args(get_args(model.LoadKeywords.__annotations__[option])[0]) == tuple(units)


def annotations_of(public):
    if inspect.isclass(public):
        yield from (hint for name, hint in get_type_hints(public).items() if name[0] != "_")
    if inspect.isclass(public) or inspect.ismodule(public):
        home = public.__name__ if inspect.ismodule(public) else "weldline"
        for name, member in inspect.getmembers(public):
            member = getattr(member, "fget", None) or getattr(member, "func", member)
            ours = inspect.isroutine(member) and str(getattr(member, "__module__", "")).startswith(
                home
            )
            if str(member.__doc__).startswith("Internal:"):
                continue
            if ours and (name[0] != "_" or name in ("__init__", "__call__")):
                yield from annotations_of(member)
    elif inspect.isroutine(public):
        yield from get_type_hints(public, localns={"Rotation": Rotation}).values()


def classes_in(hints):
    for hint in hints:
        yield from classes_in(hint if isinstance(hint, list) else get_args(hint))
        if inspect.isclass(kind := get_origin(hint) or hint) and "weldline" in kind.__module__:
            yield kind


def test_every_type_in_a_public_signature_is_exported():
    public = [getattr(model, name) for name in model.__all__]
    named = {kind for each in public for kind in classes_in(annotations_of(each))}
    assert model.Motion in named
    assert not {kind for kind in named if kind not in public}, "export them from weldline.model"
