"""From a new process to the first frame, beside Blender, and to the answer of a command."""

import os
import subprocess
import sys
import time
from importlib.resources import files
from pathlib import Path

from display import display
from measuring import Cost, Process, Runner, Settings, race
from peers import WELDLINE, blender_program, reply_in
from tables import RIVALRY, duration, print_heading, print_rivalry, print_row, verdict

HERE = Path(__file__).parent
INFO_SECONDS = 0.3


def run(settings: Settings) -> None:
    blender = blender_program()
    print_heading("Starting", *RIVALRY)
    if settings.wants(work := "Start to first frame"):
        commands = [[sys.executable, HERE / "first_frame.py"]]
        if blender:
            size = ["--window-geometry", "0", "0", "1600", "900"]
            script = ["--python", HERE / "first_frame_blender.py"]
            commands.append([blender, "--factory-startup", *size, *script])
        with display():
            ours, *theirs = race([_window(each, settings) for each in commands], settings.rounds)
        print_rivalry(work, ours, "Blender", *theirs or [None], 1)
    if settings.wants(work := "`weldline info` on the opening example"):
        example = files("weldline.resources") / "examples" / "first-flight.weld"
        commands = [[*WELDLINE, "info", example], [sys.executable, "-c", "import numpy"]]
        ours, floor = race([Process(each, settings) for each in commands], settings.rounds)
        cells = duration(ours.seconds), "`import numpy` alone", duration(floor.seconds), ""
        print_row(work, *cells, duration(INFO_SECONDS), verdict(ours.seconds <= INFO_SECONDS))


def _window(command: list[object], settings: Settings) -> Runner:
    def run() -> Cost:
        # Away from the user's own settings, last file and unsaved work.
        homes = dict.fromkeys(("XDG_CONFIG_HOME", "XDG_DATA_HOME"), str(settings.folder))
        start = time.time()
        done = subprocess.run(command, capture_output=True, text=True, env=os.environ | homes)
        end, cpu, peak = reply_in(iter((done.stdout + done.stderr).splitlines(keepends=True)))
        return Cost(cpu if settings.cpu else end - start, peak)

    return run
