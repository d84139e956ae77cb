"""Numbers as people type and read them, and the words that the window and the commands share."""

from collections.abc import Iterable
from math import degrees

from ..model import Problem, Scene, WeldlineError
from ..model.analysis.difference import Difference
from ..model.analysis.problem import MOST_LISTED
from ..model.arrays import LARGEST
from ..model.fitting.outcome import Outcome
from ..model.scene.objects import Channel
from ..model.scene.played import warp_of

UNMENDABLE = "a step, an open loop, the timing or an aim"
FIT_HEADINGS = ["Track", "Keys before", "Keys after", "Worst error"]


def parse_number(text: str, unit: str = "") -> float:
    """Takes a decimal comma, a fraction such as 30000/1001, and the field's own unit."""
    plain = text.strip().removesuffix(unit.strip()).replace(",", ".").replace("−", "-")
    top, slash, bottom = plain.partition("/")
    try:
        value = float(top) / float(bottom) if slash else float(top)
    except (ValueError, ZeroDivisionError):
        raise WeldlineError(f"{text.strip()!r} is not a number") from None
    if not abs(value) <= LARGEST:
        raise WeldlineError(f"{text.strip()!r} is not a finite number within ±{LARGEST:g}")
    return value


def format_number(value: float, decimals: int = 3) -> str:
    """Fixed decimals, so that columns line up, unless they would hide a small or huge value."""
    if abs(value) >= 1e9 or 1e-9 < abs(value) < 0.5 * 10.0**-decimals:
        return f"{value:.2g}"
    return f"{value:z.{decimals}f}"


def rough_number(value: float) -> str:
    """Three digits, with no exponent for everyday sizes."""
    return f"{value:,.0f}" if 999.5 <= abs(value) < 1e9 else f"{value:z.3g}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def channel_title(channel: Channel) -> str:
    return channel.replace("_", " ").capitalize()


def total_keys(problems: Iterable[Problem]) -> int:
    return sum(each.count for each in problems)


def difference_text(difference: Difference) -> str:
    turns = difference.track.channel == "rotation"
    what, factor, unit = ("rotation", degrees(1), "°") if turns else ("path", 1, " m")
    if difference.track.channel == "scale":
        what, unit = "scale", ""
    largest, rms = (
        rough_number(size * factor) + unit for size in (difference.largest, difference.rms)
    )
    return f"the {what} moves by at most {largest} ({rms} RMS)"


def span_text(problem: Problem) -> str:
    first, last = problem.span
    worst = f"the worst of {problem.count:,} " * (problem.count > 1)
    return f"{worst}from {first:.6g} to {last:.6g} s" if first < last else ""


def stops_text(scene: Scene, name: str) -> str:
    """What makes a motion under limits stop on its way."""
    warp = warp_of(scene.played(name))
    if warp is None or not len(warp.corners):
        return ""
    stops = counted(len(warp.corners), "stop")
    cure = "a fit to few smooth keys" if stops_at_every_sample(scene, name) else "a repair to C2"
    return f"It makes {stops} at corners or jumps of curvature, which {cure} would avoid."


def stops_at_every_sample(scene: Scene, name: str) -> bool:
    """As a recording does. A repair would keep its noise, and be hardly quicker."""
    warp = warp_of(scene.played(name))
    return warp is not None and len(warp.corners) > max(MOST_LISTED, len(warp.course.knots) / 2)


def fit_cells(outcome: Outcome) -> list[str]:
    if outcome.channel == "position":
        error = f"{rough_number(outcome.error * 1000)} mm"
    elif outcome.channel in ("rotation", "field_of_view"):
        error = f"{rough_number(degrees(outcome.error))}°"
    else:
        error = rough_number(outcome.error)
    track = channel_title(outcome.channel)
    return [track, f"{outcome.keys_before:,}", f"{outcome.keys_after:,}", error]
