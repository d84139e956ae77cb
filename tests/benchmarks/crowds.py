"""A scene of many objects of few keys, beside Blender and beside one object of as many keys.

Then the commands on a varied crowd, whose time must grow in proportion to its objects.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from inputs import random_keys, scene_of
from measuring import Cost, Process, Runner, Settings, race
from peers import WELDLINE, bpy, bpy_python
from tables import RIVALRY, duration, figure, print_heading, print_rivalry, print_row, verdict

from weldline.model import (
    Aim,
    QuaternionSpline,
    Scene,
    SceneObject,
    Spline,
    Timing,
    quaternion,
    save,
)

OBJECTS, KEYS, FRAMES, FPS = 1_000, 10, 285, 30
VARIED_SIZES, MOST_GROWTH = (40, 160), 5
VARIED_COMMANDS = (
    *("check", "smooth out.weld", "fit out.weld", "retime out.weld --duration 20"),
    "retime out.weld --constant-speed",
    *(f"convert out.{suffix}" for suffix in ("glb", "usdc", "fbx", "py")),
    "convert out.zip --to skybrush",
)


def run(settings: Settings) -> None:
    python, crowd = bpy_python(), f"{OBJECTS:,} objects of {KEYS} keys"
    print_heading("Many objects", *RIVALRY)
    output = settings.folder / "crowd.glb"
    frames = np.arange(FRAMES) / FPS
    beside_blender = (
        (f"Poses of {crowd} on {FRAMES} frames", lambda x: x.poses(frames), ("step_frames",), 20),
        (f"{crowd} to GLB", lambda x: save(x, output), ("export_gltf", str(output)), 4),
    )
    for work, job, request, target in beside_blender:
        if settings.wants(work):
            runners = [_on_a_fresh_scene(job, settings)]
            with bpy(python, settings) as blender:
                if blender:
                    np.save(path := settings.folder / "crowd.npy", _keys(OBJECTS))
                    blender.ask("animate_crowd", str(path), FPS)
                    runners.append(blender.runner(*request))
                ours, *theirs = race(runners, settings.rounds // 2)
            print_rivalry(work, ours, "bpy", *theirs or [None], target)
    for command in ("check", "info"):
        _command_rows(command, settings)
    _varied_rows(settings)


def _command_rows(command: str, settings: Settings) -> None:
    for count in (OBJECTS, 10 * OBJECTS):
        if settings.wants(work := f"`weldline {command}` on {count:,} objects of {KEYS} keys"):
            files = [settings.folder / f"{each}-{count}.weld" for each in ("crowd", "single")]
            save(_crowd(count), files[0])
            save(scene_of(*random_keys(count * KEYS)), files[1])
            runners = [Process([*WELDLINE, command, file], settings) for file in files]
            ours, single = race(runners, settings.rounds // 2)
            peer, most = "One object of as many keys", 0.7 * count / OBJECTS
            print_rivalry(work, ours, peer, single, 1 / 15, most_seconds=most)


def _varied_rows(settings: Settings) -> None:
    if not (wanted := [x for x in VARIED_COMMANDS if settings.wants(f"Varied objects `{x}`")]):
        return
    sizes = [f"{count} objects" for count in VARIED_SIZES]
    print_heading("Varied objects", "Command", *sizes, "Growth", "Target", "Result")
    files = [settings.folder / f"varied-{count}.weld" for count in VARIED_SIZES]
    for count, file in zip(VARIED_SIZES, files, strict=True):
        save(_varied_crowd(count), file)
    for command in wanted:
        name, *options = command.split()
        few, many = (Process([*WELDLINE, name, x, *options], settings)().seconds for x in files)
        growth = figure(many / few), f"at most {MOST_GROWTH}", verdict(many / few <= MOST_GROWTH)
        print_row(f"`{command}`", duration(few), duration(many), *growth)


def _varied_crowd(count: int) -> Scene:
    """Objects with key times and modes of their own, which take turns at having each setting."""
    random, objects = np.random.default_rng(0), []
    for n in range(count):
        keys, loop, mode = 4 + n % 13, n % 8 == 1, ("auto", "natural", "linear")[n % 3]
        times = np.sort(random.choice(FRAMES, keys, replace=False)) / FPS
        points = random.normal(size=(2, keys, 3)).cumsum(axis=1)
        points[:, -1] = points[:, 0 if loop else -1]
        path = Spline.through(times, points[0], mode, loop)
        spin = QuaternionSpline.through(times, quaternion.from_turn(points[1] / 3), mode, loop)
        own = (
            {"pivot": (0.3, 0, 0)},
            {"parent": f"Object {n - 1}"},
            {"kind": "camera", "aim": Aim("Object 0"), "rotation": None},
            {"timing": Timing("constant", ease_in=0.2, ease_out=0.2)},
        )
        obj = SceneObject(f"Object {n}", path, spin)
        objects.append(replace(obj, **own[n % 8 - 4]) if n % 8 >= 4 else obj)
    return Scene(objects)


def _on_a_fresh_scene(job: Callable[[Scene], object], settings: Settings) -> Runner:
    """A scene keeps what it compiles, so each round has a new one. Making it is not timed."""

    def run() -> Cost:
        scene = _crowd(OBJECTS)
        start = settings.clock()
        job(scene)
        return Cost(settings.clock() - start)

    return run


def _keys(count: int) -> np.ndarray:
    """By object and key: a time, a position and a quaternion."""
    random, shape = np.random.default_rng(0), (count, KEYS)
    times = np.broadcast_to(np.linspace(0, (FRAMES - 1) / FPS, KEYS), shape)
    turns = quaternion.from_turn(random.normal(0, 0.5, (*shape, 3)).cumsum(axis=1))
    return np.dstack([times, random.normal(size=(*shape, 3)).cumsum(axis=1), turns])


def _crowd(count: int) -> Scene:
    tracks = (scene_of(rows[:, 0], rows[:, 1:4], rows[:, 4:]).lead for rows in _keys(count))
    return Scene([SceneObject(f"Cube {n}", x.position, x.rotation) for n, x in enumerate(tracks)])
