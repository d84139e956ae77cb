"""The labels of a plot's jumps: their words, and where they fit."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from ...wording import rough_number

_GAP = 4.0  # pixels between a label and a line, or another label


class JumpLabel(NamedTuple):
    """The text for one jump, with the pixels that it covers."""

    jump: int
    text: str
    left: float
    right: float


def jump_texts(symbol: str, before: float, after: float, size: float) -> tuple[str, str, str]:
    """Three labels for a jump, from full to brief.

    The magnitudes can agree while the vector jumps, so both they and the change are given.
    """
    sides = f"{rough_number(before)} → {rough_number(after)}"
    change = f"|Δ{symbol}| {rough_number(size)}"
    return f"|{symbol}| {sides}, {change}", f"{sides}, {change}", change


def place_labels(
    lines: Sequence[float],
    texts: Sequence[Sequence[str]],
    width_of: Callable[[str], float],
    edges: tuple[float, float],
) -> list[JumpLabel]:
    """Place the fullest labels that leave every jump's line clear. The first get room first."""
    wordings = list(zip(*texts, strict=True))
    for wording in wordings:
        if len(labels := _labels_that_fit(lines, wording, width_of, edges, lines)) == len(lines):
            return labels
    return _labels_that_fit(lines, wordings[-1], width_of, edges, ()) if wordings else []


def _labels_that_fit(
    lines: Sequence[float],
    texts: Sequence[str],
    width_of: Callable[[str], float],
    edges: tuple[float, float],
    kept_clear: Sequence[float],
) -> list[JumpLabel]:
    labels: list[JumpLabel] = []
    for jump, (x, text) in enumerate(zip(lines, texts, strict=True)):
        width = width_of(text)
        taken = [(each, each) for each in kept_clear if each != x]
        taken += [(each.left, each.right) for each in labels]
        for left in (x + _GAP, x - _GAP - width):
            right = left + width
            apart = all(right + _GAP <= start or end + _GAP <= left for start, end in taken)
            if apart and edges[0] <= left and right <= edges[1]:
                labels.append(JumpLabel(jump, text, left, right))
                break
    return labels
