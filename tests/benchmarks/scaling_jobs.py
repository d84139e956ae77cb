"""The rows of the scaling tables. Each runs in a new process, so that its peak is its own."""

import json
import os
import statistics
import sys
from collections.abc import Callable, Iterator
from contextlib import redirect_stdout
from dataclasses import astuple, dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
from input_files import SAMPLERS, flight, input_file, write
from inputs import NAME, smooth_move
from measuring import Cost, Settings
from probe import peak_memory

from weldline.editor.cli import main as weldline
from weldline.model import QuaternionSpline, Scene, SceneObject, Spline, find_problems, load
from weldline.model.curves.modes import ROTATION_MODES, WELD_MODES, Mode
from weldline.model.errors import WeldlineError
from weldline.model.formats import FORMATS

Work = Callable[[], object]
# These hold something other than one long flight, or need more than a scene to be written.
_OTHER_CONTENT = (
    *("crazyflie", "skybrush", "rosbag", "cameras", "supersplat"),
    *("splat", "spz", "sog"),
)
_ENOUGH_SECONDS = 0.3
_JERK = "retime out.weld --max-speed 2 --max-acceleration 1 --max-jerk 2"


@dataclass(frozen=True)
class Job:
    title: str
    prepare: Callable[[Path, int], Work]  # from the folder and the number of keys
    reads: tuple[str, str] | None = None  # the format and the mode of its input
    most_keys: int = 1_000_000  # fewer for a job that would take minutes


def _formats() -> Iterator[Job]:
    for each in (each for each in FORMATS if each.name not in _OTHER_CONTENT):
        # The other formats treat all modes alike.
        for mode in SAMPLERS if each.name == "glb" else ("linear",):
            name = f"glb, {SAMPLERS[mode]}" if each.name == "glb" else each.name
            if each.writable:
                yield Job(f"Write {name}", partial(_write, each.name, mode))
            if each.readable:
                yield Job(f"Read {name}", partial(_read, each.name, mode), (each.name, mode))


def _write(format: str, mode: str, folder: Path, keys: int) -> Work:
    return partial(write, flight(keys, mode), folder / f"out.{format}")


def _read(format: str, mode: str, folder: Path, keys: int) -> Work:
    path = input_file(folder, keys, format, mode)
    path.touch()  # A mesh is otherwise read only once.
    return partial(load, path)


def _modes() -> Iterator[Job]:
    for channel, modes in (("position", WELD_MODES), ("rotation", ROTATION_MODES)):
        for mode in modes:
            yield Job(f"`{mode.label}` {channel}", partial(_play, channel, mode))


def _play(channel: str, mode: Mode, _: Path, keys: int) -> Work:
    times, positions, rotations = smooth_move(keys)
    kind, values = (Spline, positions) if channel == "position" else (QuaternionSpline, rotations)
    moments = np.linspace(0, times[-1], keys + 1)

    def work() -> object:
        scene = Scene([SceneObject(NAME, **{channel: kind.through(times, values, mode)})])
        return scene.pose(NAME, moments), find_problems(scene)

    return work


def _commands() -> Iterator[Job]:
    for mode, line in (
        ("auto", "info"),
        ("auto", "sample --fps 30"),
        ("auto", "sample --fps 30 --derivatives"),
        ("auto", "check"),
        ("auto", "check --max-speed 0.3 --max-turn-rate 5"),
        ("linear", "smooth out.weld"),
        ("linear", "fit out.weld"),
        ("auto", "retime out.weld --duration 60"),
        ("auto", "retime out.weld --constant-speed"),
        ("auto", "retime out.weld --max-speed 2 --max-acceleration 1"),
        ("auto", _JERK),
        ("linear", "convert out.csv"),
        ("auto", "render out.png"),
        ("auto", "plot out.png"),
    ):
        job = Job(f"`{line}`", partial(_command, mode, line), ("weld", mode))
        yield replace(job, most_keys=100_000) if line == _JERK else job


def _command(mode: str, line: str, folder: Path, keys: int) -> Work:
    name, *options = line.split()
    arguments = [name, str(input_file(folder, keys, "weld", mode)), *options]

    def work() -> None:
        with Path(os.devnull).open("w") as nowhere, redirect_stdout(nowhere):
            if weldline(arguments) > 1:
                raise SystemExit(1)

    return work


TABLES = {"Formats": list(_formats()), "Modes": list(_modes()), "Commands": list(_commands())}


def _cost(job: Job, keys: int, settings: Settings) -> Cost:
    """Quick jobs are repeated, each time from a new scene, as a scene keeps what it works out."""
    runs: list[tuple[float, float]] = []
    while len(runs) < settings.rounds and sum(seconds for seconds, _ in runs) < _ENOUGH_SECONDS:
        work = job.prepare(settings.folder, keys)
        kernel, start = os.times().system, settings.clock()
        work()
        runs.append((settings.clock() - start, os.times().system - kernel))
    seconds, kernel = statistics.median_low(runs)
    return Cost(seconds, peak_memory(), kernel)


def main(title: str, clock: str, *sizes: str) -> None:
    """Prints a line of JSON for each size. The sizes rise, so each peak is the latest one's."""
    (job,) = (each for jobs in TABLES.values() for each in jobs if each.title == title)
    settings = Settings(cpu=clock == "cpu", folder=Path.cwd())
    job.prepare(settings.folder, 100)()  # This loads whatever is imported on first use.
    for keys in map(int, sizes):
        print(json.dumps(astuple(_cost(job, keys, settings))), flush=True)


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except WeldlineError as error:
        sys.exit(str(error))
