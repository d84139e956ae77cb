"""The ground grid, the compass of the world's axes, and the viewport's legends."""

from functools import lru_cache

import numpy as np

from ..model.arrays import Array
from .draw_list import Item, Label, Lines, Markers, Space, polyline
from .theme import THEME, Shape, along_ramp, latest_drawing, rgba, until_theme_changes
from .view import View

_CELLS = 40  # to either side of the centre
_MARGIN = 14.0  # pixels
COMPASS_DIRECTIONS = np.vstack([np.eye(3), -np.eye(3)])


def grid_step(view: View) -> float:
    """The side of a grid cell: a power of ten, of which the eye is 3.5 to 35 from its target."""
    return float(10 ** np.floor(np.log10(view.distance / 3.5)))


@until_theme_changes
@lru_cache(maxsize=2)
def grid(view: View) -> list[Item]:
    """Lines on the ground that fade with distance, finer as the view comes closer."""
    step, right, front = grid_step(view), view.ground[0], view.ground[2]
    if view.orthographic and abs(view.pitch) < 1e-6:
        # The ground is edge on, so the grid stands up to face the view.
        right, front = max(right, front, key=lambda axis: abs(axis @ view.axes[0])), view.ground[1]
    plane = np.array([right, front])
    centre, reach = plane @ view.target, min(1.25 * view.distance, _CELLS * step)
    ends, colours = [], []
    for across, along in ((0, 1), (1, 0)):
        first, last = (centre[across] - reach) / step, (centre[across] + reach) / step
        numbers = np.arange(np.floor(first) + 1, np.ceil(last))
        # Each line ends where it has faded away, as software pays for every pixel.
        halves = np.sqrt(np.maximum(reach**2 - (numbers * step - centre[across]) ** 2, 0))
        run = (centre[along] + np.outer(halves, (-1, 1)))[..., None] * plane[along]
        ends.append(numbers[:, None, None] * step * plane[across] + run)
        colour = np.where(numbers[:, None] % 10, rgba(THEME.grid, 0.2), rgba(THEME.grid, 0.38))
        colour[numbers == 0] = rgba(THEME.axes[np.abs(plane[along]).argmax()], 0.8)
        colours.append(colour)
    return [Lines(np.vstack(ends), np.vstack(colours), 1.0, Space.SOLID, reach, centre @ plane)]


@latest_drawing
def compass(view: View, hovered: int | None = None) -> list[Item]:
    """The world's axes as the view sees them, in the top right corner. A click looks along one."""
    tips, items = compass_tips(view), list[Item]()
    colours = np.array([_compass_colour(way, hovered) for way in range(6)])
    # Neither the far three nor the near three overlap one another, so each are drawn together.
    for ways in np.argsort(COMPASS_DIRECTIONS @ view.axes[2]).reshape(2, 3):
        named, plain = ways[ways < 3], ways[ways >= 3]
        arms = np.stack(np.broadcast_arrays(tips.mean(axis=0), tips[named]), axis=1)
        items.append(Lines(arms, colours[named], 2.0, Space.SCREEN))
        items += [
            Markers(tips[each], colours[each], size, Shape.CIRCLE, Space.SCREEN, outlined=False)
            for each, size in ((plain, 12), (named, 17))
        ]
        items += [Label("XYZ"[way], tips[way], rgba(THEME.field), halo=False) for way in named]
    return items


def _compass_colour(way: int, hovered: int | None) -> Array:
    if way == hovered:
        return rgba(THEME.velocity)
    return rgba(THEME.axes[way % 3], 1.0 if way < 3 else 0.45)


def compass_tips(view: View) -> Array:
    """The pixel of each of the compass's six directions."""
    return (view.size[0] - 46.0, 46.0) + 28 * COMPASS_DIRECTIONS @ view.axes[:2].T * (1, -1)


@latest_drawing
def _ramp_bar(view: View, width: float) -> Lines:
    fractions = np.linspace(0, 1, 34)
    bar: Array = (_MARGIN, view.size[1] - _MARGIN) + np.outer(fractions, (width, 0))
    return Lines(polyline(bar), along_ramp(fractions[1:]), 4.0, Space.SCREEN)


def ramp_legend(view: View, title: str, highest: str) -> list[Item]:
    """The key to the path's colours, in the bottom left corner."""
    corner, width = np.array([_MARGIN, view.size[1] - _MARGIN]), 132.0
    muted, above = rgba(THEME.muted), corner - (0, 6)
    return [
        _ramp_bar(view, width),
        Label(title, above, muted, (0, 1)),
        Label(f"0 to {highest}", corner + np.array([width + 8, -1]), muted, (0, 0.5)),
    ]


@latest_drawing
def comparison_legend() -> list[Item]:
    """The key that tells a proposed path from the one that it would replace."""
    items: list[Item] = []
    before = "Before", THEME.former, [(0, 7), (11, 18), (22, 29)]
    for row, (text, colour, dashes) in enumerate((before, ("After", THEME.ramp[3], [(0, 29)]))):
        start = np.array([_MARGIN, _MARGIN + 4 + 17 * row])
        items += [
            Lines(start + np.array(dashes)[..., None] * (1, 0), rgba(colour), 2.0, Space.SCREEN),
            Label(text, start + (35, 0), rgba(THEME.text), (0, 0.5)),
        ]
    return items


def caption(view: View, text: str) -> list[Item]:
    """A line of text at the top, or nothing if it is empty."""
    return [Label(text, np.array([view.size[0] / 2, 11]), rgba(THEME.camera))] if text else []


def grid_legend(view: View) -> list[Item]:
    """The projection and the size of the grid's cells, in the bottom right corner."""
    corner = np.subtract(view.size, (_MARGIN, _MARGIN + 1))
    lens = "Orthographic" if view.orthographic else "Perspective"
    return [Label(f"{lens}  ·  Grid {grid_step(view):g} m", corner, rgba(THEME.muted), (1, 0.5))]
