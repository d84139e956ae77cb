"""Tells the cameras of a rig apart, so that each gets a path of its own."""

import os
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np

from ...arrays import Indices
from .camera_path import natural_sort_key
from .colmap_binary import Image

# If the cameras have more than this times as many names as the busiest has images, then a name
# does not stand for a moment of the rig.
_MOST_NAMES = 1.5


def rigs_in_text(lines: Iterable[list[str]]) -> list[list[str]]:
    """The ids of the cameras of each rig, from the words of the lines of rigs.txt."""
    return [[b for a, b in pairwise(x) if a == "CAMERA"] for x in lines]


def paths_of(images: Sequence[Image], rigs: list[list[str]]) -> dict[str, tuple[Indices, Indices]]:
    """For each path's name: which images it visits, and in which frame it is at each.

    Without a rig, the images are one path however many lenses they have, as COLMAP often gives
    each its own.
    """
    on_rigs = {camera for rig in rigs if len(rig) > 1 for camera in rig}
    on_rigs = on_rigs or _unlisted_rig(images)
    groups = defaultdict[str, list[int]](list)
    for row in sorted(range(len(images)), key=lambda row: natural_sort_key(images[row].name)):
        camera = images[row].camera
        groups[f"Camera {camera}" if camera in on_rigs else "Camera"].append(row)
    frames = _shared_frames([[images[row].name for row in rows] for rows in groups.values()])
    paths = {
        name: (np.array(rows), np.arange(len(rows)) if frames is None else frames[number])
        for number, (name, rows) in enumerate(groups.items())
    }
    return {name: paths[name] for name in sorted(paths, key=natural_sort_key)}


def _unlisted_rig(images: Sequence[Image]) -> set[str]:
    """Older models list no rigs. There a rig's cameras show by the names that they share."""
    names = defaultdict[str, list[str]](list)
    for each in images:
        names[each.camera].append(each.name)
    if len(names) < 2 or min(map(len, names.values())) < 2:
        return set()
    return set(names) if _shared_frames(list(names.values())) else set()


def _shared_frames(groups: list[list[str]]) -> list[Indices] | None:
    """Each image's frame, if the groups' names are alike but for a beginning such as `left/`."""
    if len(groups) < 2:
        return None
    moments = []
    for names in groups:
        start = len(os.path.commonprefix(names).rstrip("0123456789"))  # noqa: RUF071
        moments.append([natural_sort_key(each[start:]) for each in names])
    every = sorted(set().union(*moments))
    repeated = any(len(set(each)) < len(each) for each in moments)
    if repeated or len(every) > _MOST_NAMES * max(map(len, groups)):
        return None
    frames = {moment: frame for frame, moment in enumerate(every)}
    return [np.array([frames[moment] for moment in each]) for each in moments]
