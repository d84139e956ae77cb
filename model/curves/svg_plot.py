"""A small plot of a track as SVG, which notebooks show with no plotting library."""

import numpy as np

from ..arrays import Array
from .track import Track

_WIDTH, _LEFT, _RIGHT, _TOP, _PANEL, _GAP = 640, 70, 12, 22, 96, 24  # in pixels
_COLOURS = ("#d64541", "#2e9e5b", "#3b7dd8", "#b8860b", "#8e5bd0", "#1aa3a3")
_MOST_MARKS, _MOST_COMPONENTS, _SAMPLES = 200, 12, 600


def svg_plot(track: Track, titles: tuple[str, str, str]) -> str:
    """The value, velocity and acceleration against time, with a line for each component."""
    start, stop = track.times[[0, -1]]
    keys = track.times if len(track) <= _MOST_MARKS else track.times[:0]
    # Each key comes twice, from before and from after, so that a jump is drawn upright.
    times = np.sort(np.concatenate([np.linspace(start, stop, _SAMPLES), keys, keys]))
    before = np.append(times[1:] == times[:-1], True) & (times > start)
    across = np.interp(times, (start, stop), (_LEFT, _WIDTH - _RIGHT))
    parts = []
    for order, title in enumerate(titles):
        left, right = (
            track(times, order, side).reshape(len(times), -1) for side in ("left", "right")
        )
        values = np.where(before[:, None], left, right)[:, :_MOST_COMPONENTS]
        marked = np.isin(times, keys) & ~before if order == 0 else np.zeros(len(times), bool)
        marked[-1] = order == 0
        parts += _panel(
            title, _TOP + order * (_PANEL + _GAP), across, values, across[marked], values[marked]
        )
    height = _TOP + 3 * (_PANEL + _GAP)
    parts += [
        _text(_LEFT, height - 9, f"{start:g} s"),
        _text(_WIDTH - _RIGHT, height - 9, f"{stop:g} s", "end"),
    ]
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{_WIDTH}" height="{height}" '
        f'font-family="sans-serif" font-size="11" fill="#808080">{"".join(parts)}</svg>'
    )


def _panel(
    title: str, top: int, across: Array, values: Array, key_places: Array, key_values: Array
) -> list[str]:
    low, high = values.min(), values.max()
    if high - low <= 1e-9 * max(abs(high), 1):  # What is constant would show its rounding.
        low, high = round(low, 9) - 1, round(high, 9) + 1
    parts = [
        f'<rect x="{_LEFT}" y="{top}" width="{_WIDTH - _LEFT - _RIGHT}" height="{_PANEL}" '
        'fill="none" stroke="#808080" stroke-opacity="0.4"/>',
        _text(_LEFT, top - 5, title),
        _text(_LEFT - 6, top + 9, f"{high:.4g}", "end"),
        _text(_LEFT - 6, top + _PANEL, f"{low:.4g}", "end"),
    ]
    for component in range(values.shape[1]):
        # A quaternion has its w first, and its x, y and z have the colours of the axes.
        colour = _COLOURS[(component - (title == "Quaternion")) % len(_COLOURS)]
        line, marks = (
            np.interp(each[:, component], (low, high), (top + _PANEL - 4, top + 4))
            for each in (values, key_values)
        )
        points = " ".join(f"{x:.1f},{y:.1f}" for x, y in zip(across, line, strict=True))
        parts.append(f'<polyline points="{points}" fill="none" stroke="{colour}"/>')
        parts += [
            f'<circle cx="{x:.1f}" cy="{y:.1f}" r="2.5" fill="{colour}"/>'
            for x, y in zip(key_places, marks, strict=True)
        ]
    return parts


def _text(x: int, y: int, text: str, anchor: str = "start") -> str:
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}">{text}</text>'
