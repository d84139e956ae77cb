"""Converting and opening long files, each in a new process. Conversion is beside evo."""

import sys
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import numpy as np
from input_files import flight, input_file
from inputs import random_keys, scene_of
from measuring import Cost, Process, Settings, race
from peers import WELDLINE, evo_program, reply_in
from tables import RIVALRY, cost, duration, print_heading, print_rivalry, print_row, size, verdict
from window_scenes import limited

from weldline.model import Scene, save
from weldline.model.formats.weld import packing

_STAMPED = "200,000 TUM rows with uneven stamps to KITTI"

# Asking for the scene's end makes it plan any timing that the file has not kept.
OPEN = """
import sys
sys.path.append(sys.argv[1])
from measuring import Settings
from probe import peak_memory, reply
from weldline.model import load

clock = Settings(cpu=sys.argv[2] == "cpu").clock
start = clock()
load(sys.argv[3]).stop
reply([clock() - start, peak_memory()])
"""


def run(settings: Settings) -> None:
    evo = evo_program()
    print_heading("Long files", *RIVALRY)
    for work, make in ("200,000 TUM rows to KITTI", _even_tum), (_STAMPED, _stamped_tum):
        if settings.wants(work):
            source = make(settings.folder)
            commands = [[*WELDLINE, "convert", source, "rows.kitti"]]
            commands += [[evo, "tum", source, "--save_as_kitti", "--no_warnings"]] if evo else []
            runners = [Process(each, settings) for each in commands]
            ours, *theirs = race(runners, settings.rounds // 2)
            print_rivalry(work, ours, "evo", *theirs or [None], 5)
    if settings.wants(work := "Open a `.weld` of 1,000,000 keys"):
        _opening_row(work, input_file(settings.folder, 1_000_000, "weld"), settings, 500e6)
    if settings.wants(work := "Open a `.weld` of 1,000,000 keys in 500 objects"):
        (one,) = scene_of(*random_keys(1000))
        crowd = Scene([replace(one, name=str(number)) for number in range(500)])
        save(crowd, path := settings.folder / "crowd.weld")
        _opening_row(work, path, settings, 500e6)
    if settings.wants(work := "Open a `.weld` of 1,000,000 keys in text, as 0.1.0 saved it"):
        with patch.object(packing, "MOST_UNPACKED", 10**7):
            save(flight(1_000_000, "linear"), path := settings.folder / "text.weld")
        _opening_row(work, path, settings, 500e6)
    if settings.wants(work := "Open a noisy recording of 30,000 keys that is timed to limits"):
        save(limited(30_000, "linear", noise=0.002), path := settings.folder / "limited.weld")
        _opening_row(work, path, settings)


def _even_tum(folder: Path) -> Path:
    return input_file(folder, 200_000, "tum")


def _stamped_tum(folder: Path) -> Path:
    """As a real one has them: stamps of a clock that jitters, and six decimals."""
    rows = np.loadtxt(_even_tum(folder))
    rows[:, 0] += 1305031098 + np.random.default_rng(0).normal(0, 0.001, len(rows))
    np.savetxt(path := folder / "stamped.tum", rows, "%.6f")
    return path


def _opening_row(work: str, path: object, settings: Settings, most_bytes: float = 0) -> None:
    process = Process(
        [sys.executable, "-c", OPEN, sys.path[0], settings.clock_name, path], settings
    )

    def opening() -> Cost:
        process()
        return Cost(*reply_in(iter(process.output.splitlines())))

    (ours,) = race([opening], settings.rounds // 2)
    met = ours.seconds <= 1 and not (most_bytes and (ours.peak or 0) > most_bytes)
    target = duration(1) + f", {size(most_bytes)}" * bool(most_bytes)
    print_row(work, cost(ours), "", "", "", target, verdict(met))
