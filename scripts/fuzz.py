"""Feed damaged files to the readers. Each must be refused in words, or play and save.

.venv/bin/python scripts/fuzz.py --count 100000 --seed 1 [--keep FOLDER] [FORMAT ...]
"""

import argparse
import os
import signal
import sys
import tempfile
import time
import traceback
import warnings
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from random import Random

import numpy as np
from fuzz_damage import damaged
from fuzz_seeds import neighbours, seeds

from weldline.model import Scene, WeldlineError, find_problems
from weldline.model.formats import FORMATS, ReadOptions, WriteOptions, encode, read, survey, weld
from weldline.model.formats.assets import load_geometry

SLOWEST = 2.0  # seconds of processor time for one input
_MOST_MEMORY = 3 * 10**9
_SHARE = 0.1  # of the inputs, on which each of the costly extras is tried
_ROS_2_SUFFIXES = {b"\x89MCAP": ".mcap", b"SQLit": ".db3"}  # Its bags are read only by those names.


@dataclass
class Tally:
    """What came of the inputs of one format."""

    read: int = 0
    slowest: float = 0.0
    findings: Counter[str] = field(default_factory=Counter)
    examples: dict[str, bytes] = field(default_factory=dict)


def fuzz(name: str, inputs: Iterator[tuple[bytes, Random]], folder: Path) -> Tally:
    """Try each input as a file of the named format, in `folder`."""
    for file, data in neighbours().items():
        (folder / file).write_bytes(data)
    suffix = next(each.suffixes[0] for each in FORMATS if each.name == name)
    tally, played = Tally(), set[int]()
    for index, (data, random) in enumerate(inputs):
        path = folder / f"input{_ROS_2_SUFFIXES.get(data[:5], suffix)}"
        path.write_bytes(data)
        os.utime(path, (index, index))  # Meshes are cached by their size and time.
        start = time.process_time()
        try:
            with warnings.catch_warnings(action="error", category=RuntimeWarning):
                tally.read += exercise(path, name, random, played)
        except (Exception, TooSlow) as error:
            tally.findings[kind := _kind(error)] += 1
            tally.examples.setdefault(kind, data)
        tally.slowest = max(tally.slowest, time.process_time() - start)
    return tally


def inputs_from(sound: list[bytes], seed: int, count: int) -> Iterator[tuple[bytes, Random]]:
    """Damaged copies of the sound files, all different, each with its own random numbers."""
    random, seen = Random(seed), set[int]()
    while len(seen) < count:
        if (mark := hash(data := damaged(random.choice(sound), random))) not in seen:
            seen.add(mark)
            yield data, Random(len(seen))


def exercise(path: Path, name: str, random: Random, played: set[int]) -> bool:
    """Whether the file was read. Anything raised is a finding."""
    named = None if random.random() < _SHARE else name
    if random.random() < _SHARE:
        with suppress(WeldlineError):
            survey(path, ReadOptions(named))
    try:
        scene = read(path, ReadOptions(named)).scene
    except WeldlineError as error:
        assert str(path) in str(error), "the message does not name the file"
        assert not isinstance(error.__cause__, MemoryError), "no limit came before the memory's"
        return False
    saved = weld.encode(scene)
    # Much damage is to what a reader skips. A mesh's scene says nothing of its vertices.
    if hash(saved) in played and not any(each.asset for each in scene):
        return True
    played.add(hash(saved))
    assert weld.decode(saved) == scene, "the scene changed on saving"
    for asset in {each.asset for each in scene if each.asset}:
        with suppress(WeldlineError):
            assert np.isfinite(load_geometry(asset).bounds).all(), "a mesh is not finite"
    # A timing layer or an aim is worked out on first use, and may be refused only then.
    with suppress(WeldlineError):
        _play(scene)
        if random.random() < _SHARE:
            find_problems(scene)
    # An export copies from the file much that the reader never looks at.
    if any(each.source for each in scene) and random.random() < _SHARE:
        with suppress(WeldlineError):
            encode(
                scene, path.with_name("copy.glb"), WriteOptions(tolerance=0.1, angle_tolerance=0.1)
            )
    return True


def _play(scene: Scene) -> None:
    times = np.linspace(scene.start, scene.stop, 7)
    for each in scene:
        motion = scene.motion(each.name, times, order=0)
        assert np.isfinite([*motion.linear[0].T, *motion.angular[0].T]).all(), (
            "a pose is not finite"
        )


def _kind(error: BaseException) -> str:
    """Findings are alike if the same thing goes wrong on the same line of the product."""
    frames = traceback.extract_tb(error.__traceback__)
    last = [each for each in frames if "site-packages" not in each.filename][-1]
    where = f"{Path(last.filename).name}:{last.lineno}"
    return f"{type(error).__name__} at {where}" + f" ({error})" * (type(error) is AssertionError)


class TooSlow(BaseException):
    """Not an Exception, so that no reader can take it for damage in the file."""


def _timed(inputs: Iterator[tuple[bytes, Random]]) -> Iterator[tuple[bytes, Random]]:
    def stop(*_: object) -> None:
        raise TooSlow

    signal.signal(signal.SIGPROF, stop)
    for each in inputs:
        signal.setitimer(signal.ITIMER_PROF, SLOWEST)
        yield each
        signal.setitimer(signal.ITIMER_PROF, 0)


def main() -> int:
    """Fuzz each format and print its findings. Returns 1 if there are any."""
    sound = seeds()
    parser = argparse.ArgumentParser(description="Feed damaged files to the readers.")
    parser.add_argument("names", nargs="*", metavar="FORMAT", default=list(sound))
    parser.add_argument("--count", type=int, default=1000, help="inputs for each format")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--keep", type=Path, help="a folder for an example of each finding")
    options, failed = parser.parse_args(), False
    import resource  # Windows has none, and the tests import this file there too.

    resource.setrlimit(resource.RLIMIT_AS, (_MOST_MEMORY, _MOST_MEMORY))
    for name in options.names:
        start, inputs = time.process_time(), inputs_from(sound[name], options.seed, options.count)
        with tempfile.TemporaryDirectory() as folder:
            tally = fuzz(name, _timed(inputs), Path(folder))
        print(
            f"{name}: {options.count:,} inputs in {time.process_time() - start:.0f} s,"
            f" {tally.read:,} read, {tally.findings.total():,} findings,"
            f" slowest {tally.slowest:.2f} s"
        )
        for number, (kind, count) in enumerate(tally.findings.items()):
            print(f"  {number}: {count:,} times {kind}")
            if options.keep:
                options.keep.mkdir(parents=True, exist_ok=True)
                (options.keep / f"{number}.{name}").write_bytes(tally.examples[kind])
        sys.stdout.flush()
        failed |= bool(tally.findings)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
