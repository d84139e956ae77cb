"""A USD stage as a scene: every prim that has a transform becomes an object."""

from collections import Counter
from dataclasses import replace
from math import ceil, floor, inf
from pathlib import Path
from typing import Any

import numpy as np
from pxr import Usd, UsdGeom

from ...arrays import Array, lengths, numbers
from ...errors import WeldlineError, within
from ...evaluation.scene import Scene
from ...rotation import quaternion
from ...scene.capacity import MOST_CAMERA_FRAMES, MOST_KEYS, MOST_OBJECTS, check_size
from ...scene.channels import CHANNELS, Channel
from ...scene.cuts import Cut
from ...scene.geometry import Asset
from ...scene.kinds import KINDS
from ...scene.lens import Lens
from ...scene.markers import PlayRange
from ...scene.names import unique_names
from ...scene.objects import SceneObject
from ..film.nodes import Samples
from ..tables.poses import continuous, scaled
from . import stage_prims as marks
from .stage_prims import SOLIDS, first_value, metres_per_unit, prims_of

# Operations that are Weldline's own channels, if they come in this order.
_PLAIN: dict[str, Channel] = {
    "xformOp:translate": "position",
    "xformOp:orient": "rotation",
    "xformOp:scale": "scale",
}
# Axes that are further than this from square, as a cosine, are reported as sheared.
_SHEAR = 1e-4
_FASTEST_FRAME_RATE = 240  # Any more time codes in a second are ticks, and not frames.


class StageReader:
    """Reads one stage. Time code c is at c / timeCodesPerSecond seconds."""

    def __init__(self, stage: Any, path: Path, notes: list[str]) -> None:
        self._stage, self._path, self._notes = stage, path, notes
        self._unit, self._rate = metres_per_unit(stage), stage.GetTimeCodesPerSecond()
        stated = stage.HasAuthoredMetadata("framesPerSecond") or self._rate > _FASTEST_FRAME_RATE
        self._fps = stage.GetFramesPerSecond() if stated else self._rate
        if not (0 < self._rate < inf and 0 < self._fps < inf):
            raise WeldlineError("its time codes and frames per second must be more than zero")
        self._left_out, self._sample_count = Counter[str](), 0
        self.names = dict[str, str]()  # of the objects, by the paths of their prims

    def scene(self) -> Scene:
        """The objects, with the stage's up axis, frame rate, range and cuts."""
        stage = self._stage
        prims = [x for x in prims_of(stage) if x.IsA(UsdGeom.Xformable)]
        prims = [x for x in prims if not x.GetCustomDataByKey(marks.IS_CUT_CAMERA)]
        check_size(len(prims), MOST_OBJECTS, "objects")
        wanted = unique_names(x.GetDisplayName() or x.GetName() for x in prims)
        self.names = {str(x.GetPath()): name for x, name in zip(prims, wanted, strict=True)}
        objects = []
        for prim in prims:
            with within(str(prim.GetPath())[-200:]):
                objects.append(self._object(prim))
        self._notes.extend(f"Left out: {what} ({n})." for what, n in self._left_out.items() if n)
        data = stage.GetRootLayer().customLayerData
        listed = zip(data.get(marks.CUT_TIMES, ()), data.get(marks.CUT_CAMERAS, ()), strict=False)
        cuts = tuple(Cut(t / self._rate, self.names[x]) for t, x in listed if x in self.names)
        up: Any = "+z" if UsdGeom.GetStageUpAxis(stage) == "Z" else "+y"
        scene = Scene(tuple(objects), up=up, fps=self._fps, cuts=cuts)
        first, last = stage.GetStartTimeCode() / self._rate, stage.GetEndTimeCode() / self._rate
        if first < last:
            scene = scene.changed(end=last) if last > scene.stop else scene
            ends = first if first > scene.start else None, last if last < scene.stop else None
            scene = scene.changed(play_range=PlayRange(*ends))
        return scene

    def _object(self, prim: Any) -> SceneObject:
        node, above = UsdGeom.Xformable(prim), prim.GetPath().GetAncestorsRange()
        name, *parents = (self.names[str(x)] for x in above if str(x) in self.names)
        parent = parents[0] if parents and not node.GetResetXformStack() else None
        unseen = node.ComputeVisibility(Usd.TimeCode.EarliestTime()) == "invisible"
        hidden = unseen or node.ComputePurpose() in ("guide", "proxy")
        self._left_out["changes of visibility"] += (
            node.GetVisibilityAttr().ValueMightBeTimeVarying()
        )
        obj = SceneObject(name, kind="empty", parent=parent, hidden=hidden, forward="+z")
        for channel, samples in self._transform(node).items():
            if channel == "position":
                samples = replace(samples, values=scaled(samples.values, self._unit))
            obj = samples.set_on(obj, channel)
        if prim.IsA(UsdGeom.Camera):
            return self._with_lens(obj, UsdGeom.Camera(prim))
        return self._with_shape(obj, prim)

    def _with_shape(self, obj: SceneObject, prim: Any) -> SceneObject:
        kind, own = prim.GetTypeName(), str(prim.GetCustomDataByKey(marks.KIND))
        if kind == "Mesh" and own in KINDS and KINDS[own].shape:
            colour = tuple(prim.GetCustomDataByKey(marks.COLOUR) or obj.rest.colour)
            return replace(obj, kind=own, forward="-z").with_rest("colour", colour)
        points = prim.GetAttribute("points")
        if kind in SOLIDS and (not points or points.HasValue()):
            self._left_out["movements of a mesh's points"] += bool(
                points and points.ValueMightBeTimeVarying()
            )
            asset = Asset(str(self._path), mesh_name=str(prim.GetPath()))
            return replace(obj, kind="point_cloud" if kind == "Points" else "mesh", asset=asset)
        self._left_out[f"all but the transforms of {kind} prims"] += kind not in (
            "Xform",
            "SkelRoot",
        )
        return obj

    def _transform(self, node: Any) -> dict[Channel, Samples]:
        operations = node.GetOrderedXformOps()
        names = [each.GetOpName() for each in operations]
        if names == [name for name in _PLAIN if name in names]:
            return dict(self._plain(each) for each in operations)
        # Angles may pass a half turn between two samples, and a pivot makes the path an arc.
        codes = self._codes([each.GetAttr() for each in operations], every_frame=True)
        found = [node.GetLocalTransformation(operations, code) for code in codes.tolist()]
        # USD's matrices act on rows.
        matrices, times = numbers(np.array(found), "its transform").mT, codes / self._rate
        scales = lengths(matrices[:, :3, :3].mT)
        scales[:, 0] *= np.where(np.linalg.det(matrices[:, :3, :3]) < 0, -1, 1)
        axes = matrices[:, :3, :3] / np.where(scales == 0, 1, scales)[:, None]
        self._left_out["shears of transforms"] += bool(
            np.abs(np.triu(axes.mT @ axes, 1)).max() > _SHEAR
        )
        return {
            "position": Samples(times, matrices[:, :3, 3]),
            "rotation": Samples(times, continuous(quaternion.from_matrix(axes))),
            # A rotation leaves rounding in the lengths of the axes, which is no animation.
            "scale": Samples(
                times, scales[:1] if np.allclose(scales, scales[0], 1e-6, 0) else scales
            ),
        }

    def _plain(self, operation: Any) -> tuple[Channel, Samples]:
        channel, codes = _PLAIN[operation.GetOpName()], self._codes([operation.GetAttr()])
        values, default = map(operation.Get, codes.tolist()), CHANNELS[channel].default
        as_row = _quaternion_row if channel == "rotation" else _vector_row
        rows = numbers([default if each is None else as_row(each) for each in values], channel)
        return channel, Samples(codes / self._rate, rows)

    def _codes(self, attributes: list[Any], every_frame: bool = False) -> Array:
        """The time codes of some attributes' samples or knots, and perhaps the frames between."""
        found = [code for each in attributes for code in each.GetTimeSamples()]
        for each in attributes:
            if each.HasSpline():
                found += [*each.GetSpline().GetKnots().keys(), self._stage.GetEndTimeCode()]
                every_frame = True
        codes, step = np.unique(numbers(found or [0.0], "time codes")), self._rate / self._fps
        if every_frame:
            first, last = ceil(codes[0] / step), floor(codes[-1] / step)
            check_size(last - first, MOST_CAMERA_FRAMES, "frames")
            frames = np.arange(first, last + 1) * step
            codes = np.union1d(codes, frames[~np.isin(frames.round(6), codes.round(6))])
        self._sample_count += len(codes)
        check_size(self._sample_count, MOST_KEYS, "keys")
        return codes

    def _with_lens(self, obj: SceneObject, camera: Any) -> SceneObject:
        """A camera, whose view is sampled on every frame, as USD blends the focal length."""
        focal, height = camera.GetFocalLengthAttr(), camera.GetVerticalApertureAttr()
        size = numbers(
            [first_value(x) for x in (camera.GetHorizontalApertureAttr(), height)], "size"
        )
        if not (size > 0).all():
            raise WeldlineError("a camera's apertures must be more than zero")
        near, far = (_as_typed(x) * self._unit for x in first_value(camera.GetClippingRangeAttr()))
        millimetres = size * marks.LENS_UNIT * self._unit
        lens = Lens(
            near=near, far=far if far < inf else None, sensor_width=_as_typed(millimetres[0])
        )
        obj = replace(obj, kind="camera", forward="-z")
        offsets = camera.GetHorizontalApertureOffsetAttr(), camera.GetVerticalApertureOffsetAttr()
        self._left_out["shifts of lenses"] += any(map(first_value, offsets))
        if first_value(camera.GetProjectionAttr()) == "orthographic":
            width, tall = millimetres / 1000
            return replace(
                obj, lens=replace(lens, width=width, height=tall, projection="orthographic")
            )
        pixels = camera.GetPrim().GetCustomDataByKey(marks.PICTURE_SIZE)
        width, tall = pixels or (_as_typed(lens.height * size[0] / size[1]), lens.height)
        codes = self._codes([focal, height], every_frame=True)
        rows = numbers([(height.Get(code), focal.Get(code)) for code in codes.tolist()], "its lens")
        if not (rows > 0).all():
            raise WeldlineError("a camera's focal length must be more than zero")
        views = Samples(codes / self._rate, 2 * np.arctan2(rows[:, :1], 2 * rows[:, 1:]))
        return views.set_on(
            replace(obj, lens=replace(lens, width=width, height=tall)), "field_of_view"
        )


def _vector_row(vector: Any) -> tuple[float, ...]:
    """Iterating would end in a C++ exception, which takes longer than all the rest."""
    return vector[0], vector[1], vector[2]


def _quaternion_row(q: Any) -> tuple[float, ...]:
    return q.real, *_vector_row(q.imaginary)


def _as_typed(value: float) -> float:
    """A float32 with no more digits than it holds, so that 0.36 is not 0.36000001."""
    return float(f"{value:.7g}")
