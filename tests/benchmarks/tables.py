"""Markdown tables, printed a row at a time."""

from measuring import Cost

RIVALRY = ("Work", "Weldline", "Peer", "Peer's cost", "Times as fast", "Target", "Result")


def print_heading(title: str, *columns: str) -> None:
    print(f"\n### {title}\n")
    print_row(*columns)
    print("|---" * len(columns) + "|")


def print_row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def print_rivalry(
    work: str,
    ours: Cost,
    peer: str,
    theirs: Cost | None,
    times: float | None = None,
    most_bytes: float | None = None,
    most_seconds: float | None = None,
) -> None:
    """A row of `RIVALRY`. The target is to be so many times as fast, within some bounds."""
    target = "none" if times is None else "no slower" if times == 1 else f"{times:g} times"
    target = f"at most {1 / times:g} times as long" if times and times < 1 else target
    target += f", within {duration(most_seconds)}" if most_seconds else ""
    target += f", within {size(most_bytes)}" if most_bytes else ""
    if theirs is None:
        print_row(work, cost(ours), peer, "not installed", "", target, "not measured")
        return
    ratio = theirs.seconds / ours.seconds
    small = most_bytes is None or (ours.peak or 0) <= most_bytes
    small &= most_seconds is None or ours.seconds <= most_seconds
    result = "" if times is None else verdict(ratio >= times and small)
    print_row(work, cost(ours), peer, cost(theirs), figure(ratio), target, result)


def verdict(met: bool) -> str:
    return "met" if met else "**missed**"


def cost(measured: Cost) -> str:
    memory = "" if measured.peak is None else f", {size(measured.peak)}"
    return duration(measured.seconds) + memory


def duration(seconds: float) -> str:
    scale, unit = (1, "s") if seconds >= 1 else (1e3, "ms") if seconds >= 1e-3 else (1e6, "µs")
    return f"{figure(seconds * scale)} {unit}"


def size(count: float) -> str:
    return f"{figure(count / 1e6)} MB" if count >= 1e6 else f"{count / 1e3:.0f} kB"


def figure(number: float) -> str:
    return f"{number:,.0f}" if number >= 100 else f"{number:.{1 if number >= 10 else 2}f}"
