"""What a measured process says of itself. This imports little, so as not to add to its cost."""

import json
import os
import time
from pathlib import Path

REPLY = "reply: "  # marks the lines that are answers


def peak_memory() -> int | None:
    """The most that this process has held. `getrusage` would count its parent's size too."""
    status = Path("/proc/self/status")
    if not status.exists():
        return None
    return int(status.read_text().split("VmHWM:")[1].split()[0]) * 1024


def reply(answer: object) -> None:
    print(f"\n{REPLY}{json.dumps(answer)}", flush=True)


def end_with_cost() -> None:
    """Say when it is and what this process has used, and leave at once."""
    reply([time.time(), time.process_time(), peak_memory()])
    os._exit(0)
