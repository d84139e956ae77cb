"""Every format, mode and command at three sizes, and how its time grows."""

import json
import subprocess
import sys
from math import log

import scaling_jobs
from input_files import input_file
from measuring import Cost, Settings
from scaling_jobs import TABLES, Job
from tables import cost, duration, figure, print_heading, print_row, verdict

LONGEST_SECONDS = 180
_REFUSED = "refused: over the format's limit"


def run(settings: Settings) -> None:
    sizes = (10, 10_000, 100_000 if settings.quick else 1_000_000)
    for title, jobs in TABLES.items():
        if wanted := [job for job in jobs if settings.wants(f"{title} {job.title}")]:
            columns = [f"{keys:,} keys" for keys in sizes]
            print_heading(title, "Work", *columns, "In the kernel", "Growth", "n log n", "Result")
        for job in wanted:
            print_row(job.title, *_cells(job, sizes, settings))


def _cells(job: Job, sizes: tuple[int, ...], settings: Settings) -> list[str]:
    small, middle, large = (min(keys, job.most_keys) for keys in sizes)
    costs, fault = _measure(job, (small, middle, large), settings)
    cells = [duration(each.seconds) for each in costs[:2]]
    if fault:
        result = "" if fault == _REFUSED else verdict(False)
        return [*cells, fault, *[""] * (5 - len(cells)), result]
    growth, allowed = costs[2].seconds / costs[1].seconds, large * log(large, middle) / middle
    largest = cost(costs[2]) + f" at {large:,}" * (large < sizes[2])
    kernel = f"{min((costs[2].kernel or 0) / costs[2].seconds, 1):.0%}"
    return [*cells, largest, kernel, figure(growth), figure(allowed), verdict(growth <= allowed)]


def _measure(job: Job, sizes: tuple[int, ...], settings: Settings) -> tuple[list[Cost], str]:
    """The cost at each size that it finished, and why it stopped if it did."""
    for keys in sizes if job.reads else ():
        input_file(settings.folder, keys, *job.reads)
    command = [
        sys.executable,
        scaling_jobs.__file__,
        job.title,
        settings.clock_name,
        *map(str, sizes),
    ]
    try:
        done = subprocess.run(
            command, cwd=settings.folder, capture_output=True, timeout=LONGEST_SECONDS, check=False
        )
    except subprocess.TimeoutExpired as late:
        output, fault = late.stdout or b"", f"over {LONGEST_SECONDS} s"
    else:
        last_words = done.stderr.decode().strip().rpartition("\n")[2]
        cause = _REFUSED if "the limit of" in last_words else f"failed: {last_words}"
        output, fault = done.stdout, cause * bool(done.returncode)
    return [Cost(*json.loads(line)) for line in output.splitlines()], fault
