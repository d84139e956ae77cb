"""A scene as a USD stage in metres, with a sample on every frame. A time code is a frame."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from pxr import Gf, Sdf, Tf, Usd, UsdGeom, Vt

from ...errors import WeldlineError
from ...scene.authored import UpAxis
from ...scene.channels import Channel
from ...scene.cuts import ON_CUT
from ...scene.geometry import Geometry
from ...scene.objects import SceneObject
from ..cut_sequence import cut_sequence
from ..exchange import Routine, Target
from ..film.nodes import FrameExport, Node, Samples, nodes_of
from ..gltf.float32 import centre_if_far
from . import stage_prims as marks
from .mesh_writer import MeshWriter
from .stage_reader import StageReader

# In frames: the old shot holds until this long before a cut, so that no blur sweeps between them.
_BEFORE_CUT = 1e-3
_FAR_PLANE = 1e6  # metres, for a camera that has none; USD's own default
_DOUBLE = UsdGeom.XformOp.PrecisionDouble


def write_stage(target: Target, suffix: str) -> bytes:
    """The bytes of a file with this suffix, which are read back for the report."""
    writer = _StageWriter(target, suffix == ".usdz")
    try:
        with TemporaryDirectory() as folder:
            path = writer.saved(Path(folder, f"scene{suffix}"))
            reader = StageReader(Usd.Stage.Open(str(path)), path, [])
            read_back, data = reader.scene(), path.read_bytes()
            names = reader.names
            del reader  # Windows cannot delete a file that the library has open.
    except (OSError, Tf.ErrorException) as error:
        raise WeldlineError(f"the USD library could not write it: {error}") from None
    played = []
    for node in writer.export.nodes:
        obj = read_back[names[str(writer.paths[node.obj.name])]]
        samples = {c: Samples(np.zeros(1), np.array([x])) for c, x in vars(obj.rest).items()}
        samples |= {c: Samples(track.times, track.values) for c, track in obj.tracks.items()}
        played.append(node.restored(samples))  # type: ignore[arg-type]
    writer.export.report(played, "Read back")
    return data


class _StageWriter:
    """Builds the stage. All is in one scope, the default prim, so that others can reference it."""

    def __init__(self, target: Target, is_package: bool) -> None:
        self._target = target
        self._up: UpAxis = "+z" if target.scene.up == "+z" else "+y"
        self.export = export = FrameExport(target, self._up)
        self._stage = stage = Usd.Stage.CreateInMemory()
        self._meshes, self._taken = MeshWriter(stage, is_package), dict[Any, int]()
        UsdGeom.SetStageUpAxis(stage, self._up[1].upper())
        UsdGeom.SetStageMetersPerUnit(stage, 1.0)
        stage.SetTimeCodesPerSecond(export.fps)
        stage.SetFramesPerSecond(export.fps)
        stage.SetStartTimeCode(float(export.frames[0]))
        stage.SetEndTimeCode(float(export.frames[-1]))
        stage.SetDefaultPrim(root := UsdGeom.Scope.Define(stage, "/World").GetPrim())
        self.paths: dict[str | None, Any] = {None: root.GetPath()}
        for node in export.each_node():
            self._add(node)
        if export.scene.cuts and not target.options.names:
            self._add_cuts()
        if self._meshes.lost_textures:
            target.notes.append("The textures are left out. A .usdz file holds them.")

    def saved(self, path: Path) -> Path:
        """Write the file, in a folder that may also take a package's members."""
        if path.suffix != ".usdz":
            self._stage.GetRootLayer().Export(str(path))
            return path
        with Sdf.ZipFileWriter.CreateNew(str(path)) as package:
            package.AddFile(str(self.saved(path.with_suffix(".usdc"))), "scene.usdc")
            for name, data in self._meshes.pictures.items():
                (picture := path.with_suffix(".png")).write_bytes(data)
                package.AddFile(str(picture), name)
        return path

    def _new_path(self, parent: Any, name: str) -> Any:
        """A path for a child, with a name that USD allows and that no sibling has."""
        stem = Tf.MakeValidIdentifier(f"_{name}" if name[0].isdigit() else name)
        path = wanted = parent.AppendChild(stem)
        while self._stage.GetPrimAtPath(path):
            self._taken[wanted] = self._taken.get(wanted, 0) + 1
            path = parent.AppendChild(f"{stem}_{self._taken[wanted]}")
        return path

    def _add(self, node: Node) -> None:
        obj, scene = node.obj, self.export.scene
        name = obj.name.encode(errors="replace").decode().replace("\0", " ")
        path = self.paths[obj.name] = self._new_path(self.paths[obj.parent], name)
        samples = self.export.sampled(node, self.export.times_of(node))
        if obj.traits.has_lens:
            prim = self._camera(path, obj, samples)
        else:
            prim = self._solid(path, obj, alone=not scene.children(obj.name))
        if path.name != name:
            prim.GetPrim().SetDisplayName(name)
        if obj.hidden:
            prim.CreateVisibilityAttr("invisible")
        self._place(prim, samples)

    def _solid(self, path: Any, obj: SceneObject, alone: bool) -> Any:
        """A mesh, or a transform above its parts, as USD allows nothing below a mesh."""
        geometry, tint = self._geometry(obj), obj.value("colour", self.export.scene.start)
        parts = geometry.parts if geometry else ()
        origins = [centre_if_far(x.positions, self._target.options.tolerance) for x in parts]
        if len(parts) == 1 and alone and not origins[0].any():
            meshes = [prim := self._meshes.add(path, parts[0], tint)]
        else:
            prim, meshes = UsdGeom.Xform.Define(self._stage, path), []
            for part, origin in zip(parts, origins, strict=True):
                near = replace(part, positions=part.positions - origin)
                meshes.append(
                    self._meshes.add(self._new_path(path, f"{path.name}_mesh"), near, tint)
                )
                meshes[-1].AddTranslateOp(_DOUBLE).Set(Gf.Vec3d(*origin))
        for mesh in meshes if obj.traits.shape else ():
            mesh.GetPrim().SetCustomDataByKey(marks.KIND, obj.kind)
            mesh.GetPrim().SetCustomDataByKey(marks.COLOUR, Gf.Vec3d(*tint))
        return prim

    def _geometry(self, obj: SceneObject) -> Geometry | None:
        if obj.hidden or obj.name not in self.export.chosen or not obj.traits.has_surface:
            return None
        if obj.traits.shape:
            return obj.traits.shape()
        assert obj.asset is not None
        try:
            geometry = self._target.load_geometry(obj.asset)
        except WeldlineError as error:
            self._target.notes.append(f"{obj.name!r} has no mesh. {error}.")
            return None
        if geometry.rig:
            self._target.notes.append(f"{obj.name!r} is at rest: its skin and morphs are left out.")
        return geometry

    def _camera(self, path: Any, obj: SceneObject, samples: dict[Channel, Samples]) -> Any:
        camera, lens = UsdGeom.Camera.Define(self._stage, path), obj.lens
        camera.CreateClippingRangeAttr((lens.near, lens.far or _FAR_PLANE))
        size = lens.sensor_width, lens.sensor_height
        if views := samples.get("field_of_view"):
            focal = lens.focal_length(views.values[:, 0]) / marks.LENS_UNIT
            self._set(camera.CreateFocalLengthAttr(), views, focal.tolist())
            camera.GetPrim().SetCustomDataByKey(
                marks.PICTURE_SIZE, Gf.Vec2d(lens.width, lens.height)
            )
        else:
            camera.CreateProjectionAttr("orthographic")
            size = 1000 * lens.width, 1000 * lens.height
        camera.CreateHorizontalApertureAttr(size[0] / marks.LENS_UNIT)
        camera.CreateVerticalApertureAttr(size[1] / marks.LENS_UNIT)
        return camera

    def _place(self, prim: Any, samples: dict[Channel, Samples]) -> None:
        operations: tuple[tuple[Channel, Any, Any], ...] = (
            ("position", prim.AddTranslateOp, Gf.Vec3d),
            ("rotation", prim.AddOrientOp, Gf.Quatd),
            ("scale", prim.AddScaleOp, Gf.Vec3d),
        )
        for channel, add, kind in operations:
            values = (kind(*row) for row in samples[channel].values.tolist())
            self._set(add(_DOUBLE).GetAttr(), samples[channel], values)

    def _set(self, attribute: Any, samples: Samples, values: Iterable[Any]) -> None:
        """The first value is the default too, for a program that reads with no time."""
        layer, path, listed = self._stage.GetRootLayer(), attribute.GetPath(), list(values)
        attribute.Set(listed[0])
        if not samples.is_still:
            codes = (samples.times * self.export.fps).round(6).tolist()
            with Sdf.ChangeBlock():
                for code, value in zip(codes, listed, strict=True):
                    layer.SetTimeSample(path, code, value)

    def _add_cuts(self) -> None:
        """List the cuts, and add a camera that shows each shot in turn."""
        export, scene = self.export, self.export.scene
        sequence, cuts = cut_sequence(scene), [x for x in scene.cuts if x.camera in self.paths]
        (node,) = nodes_of(sequence, self._up)
        jumps = np.array([each.time - ON_CUT for each in sequence.cuts])
        shown = export.times[export.times.searchsorted(jumps).clip(max=len(export.times) - 1)]
        times = np.union1d(export.times, shown - _BEFORE_CUT / export.fps)
        # Up to the frame that first shows a new shot, the old one is sampled.
        before = np.isin(times, export.times, invert=True)
        last_moment = jumps[shown.searchsorted(times[before])] - 1e-6
        sampled_at = times.copy()
        sampled_at[before] = np.minimum(times[before], last_moment)
        found = export.sampled(node, sampled_at, sequence)
        samples = {channel: replace(each, times=times) for channel, each in found.items()}
        path = self._new_path(self.paths[None], node.obj.name)
        self._place(camera := self._camera(path, node.obj, samples), samples)
        camera.GetPrim().SetCustomDataByKey(marks.IS_CUT_CAMERA, True)
        self._stage.GetRootLayer().customLayerData = {
            marks.CUT_TIMES: Vt.DoubleArray([each.time * export.fps for each in cuts]),
            marks.CUT_CAMERAS: Vt.StringArray([str(self.paths[each.camera]) for each in cuts]),
        }
        self._target.notes.append(Routine(f"To see the cuts, look through the camera {path}."))
