"""Times and peak memory of rival ways to do one job."""

import os
import statistics
import subprocess
import time
import tracemalloc
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Settings:
    quick: bool = False
    cpu: bool = False
    only: str = ""
    folder: Path = Path()  # for the files that the rows read and write

    @property
    def rounds(self) -> int:
        return 3 if self.quick else 5

    @property
    def clock_name(self) -> str:
        return "cpu" if self.cpu else "wall"

    def clock(self) -> float:
        return time.process_time() if self.cpu else time.perf_counter()

    def wants(self, row: str) -> bool:
        return self.only.lower() in row.lower()


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak: int | None = None  # bytes
    kernel: float | None = None  # the seconds of it that the system took


# Does the job once, and says what that cost.
Runner = Callable[[], Cost]


def race(runners: Sequence[Runner], rounds: int) -> list[Cost]:
    """Each one's median after a warm-up. They take turns, so that a busy spell slows them all."""
    warm_up, *timed = [[run() for run in runners] for _ in range(rounds + 1)]
    return [
        Cost(statistics.median(each.seconds for each in costs), first.peak)
        for first, costs in zip(warm_up, zip(*timed, strict=True), strict=True)
    ]


def call(work: Callable[[], object], settings: Settings, repeats: int = 1) -> Runner:
    """Work in this process, which does its job `repeats` times. Its peak is what it allocates."""
    peak = None

    def run() -> Cost:
        nonlocal peak
        start = settings.clock()
        work()
        seconds = (settings.clock() - start) / repeats
        if peak is None:  # Tracing is slow, so it has a run of its own.
            tracemalloc.start()
            work()
            peak = tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()
        return Cost(seconds, peak)

    return run


@dataclass
class Process:
    """A runner of a whole command, from its start to its end."""

    command: list[object]
    settings: Settings
    output: str = ""  # of its last run

    def __call__(self) -> Cost:
        start, words = self._clock(), list(map(str, self.command))
        folder = self.settings.folder
        done = subprocess.run(words, capture_output=True, text=True, cwd=folder, check=False)
        # `check` ends with 1 when it finds a jolt, and Python does after a traceback.
        if done.returncode > 1 or (done.returncode and "Traceback" in done.stderr):
            raise SystemExit(f"{words} failed:\n{done.stderr}")
        self.output = done.stdout
        return Cost(self._clock() - start)

    def _clock(self) -> float:
        return sum(os.times()[2:4]) if self.settings.cpu else time.perf_counter()
