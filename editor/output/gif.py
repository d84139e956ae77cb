"""Animated GIFs, written a frame at a time so that a long one needs no more memory."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
from PIL import GifImagePlugin, Image

from ...render.gl.offscreen import Pixels

_UNCHANGED = 255  # the transparent index, through which the frame before shows
_KEEP_FRAME = 1  # the disposal method that leaves a frame in place
_LONGEST_DELAY = 0xFFFF  # in hundredths of a second
_PIXELS_SAMPLED = 60_000  # of each sample frame


def write_gif(path: Path, frames: Iterable[Pixels], fps: float, samples: Iterable[Pixels]) -> None:
    """Write a looping GIF. One palette, chosen from `samples`, keeps it from flickering."""
    (palette, colours), shown = _palette(samples), None
    with path.open("wb") as file:
        for number, pixels in enumerate(frames):
            image = Image.fromarray(pixels).quantize(palette=palette, dither=Image.Dither.NONE)
            indices = np.asarray(image)
            if shown is None:
                image.putpalette(colours)
                file.writelines(GifImagePlugin.getheader(image, info={"loop": 0})[0])
            patch, corner = (image, (0, 0)) if shown is None else _difference(shown, indices)
            shown = indices
            # Delays are whole hundredths of a second. Rounding the running total never drifts.
            delay = round(100 * (number + 1) / fps) - round(100 * number / fps)
            for spent in range(0, delay, _LONGEST_DELAY):
                how = {"duration": 10 * min(delay - spent, _LONGEST_DELAY), "disposal": _KEEP_FRAME}
                if number > 0:
                    how["transparency"] = _UNCHANGED
                file.writelines(GifImagePlugin.getdata(patch, corner, **how))
        file.write(b";")


def _palette(samples: Iterable[Pixels]) -> tuple[Image.Image, list[int]]:
    """The colours to match pixels against, and the table to write."""
    rows = (each.reshape(-1, 3) for each in samples)
    seen = np.vstack([each[:: len(each) // _PIXELS_SAMPLED | 1].copy() for each in rows])
    _, firsts, counts = np.unique(seen @ (1 << 16, 1 << 8, 1), True, return_counts=True)
    # Weighted by its full area, the background would take most of the colours.
    weighted = np.repeat(seen[firsts], np.sqrt(counts).astype(int), axis=0)
    swatch = Image.fromarray(weighted[None, :: 1 + len(weighted) // _PIXELS_SAMPLED])
    # A median cut would lose the rare, vivid colours of thin lines.
    colours = swatch.quantize(_UNCHANGED, Image.Quantize.MAXCOVERAGE, kmeans=50).getpalette() or []
    palette = Image.new("P", (1, 1))
    palette.putpalette(colours)
    # The background is made exact, so that the GIF can lie on a page of the same colour.
    background = seen[firsts[counts.argmax()]]
    index = np.asarray(Image.fromarray(background[None, None]).quantize(palette=palette)).item()
    colours[3 * index : 3 * index + 3] = background.tolist()
    return palette, colours + [0] * (3 * 256 - len(colours))


def _difference(before: Pixels, after: Pixels) -> tuple[Image.Image, tuple[int, int]]:
    """The box of indices that has changed, and its top left corner."""
    changed = before != after
    box = Image.fromarray(changed).getbbox() or (0, 0, 1, 1)
    return Image.fromarray(np.where(changed, after, _UNCHANGED)).crop(box), box[:2]
