"""Writing binary FBX: cameras with their lenses, and nulls, with a linear key on every frame."""

from collections.abc import Mapping

import numpy as np

from ...arrays import Array, Flags, midpoints
from ...curves.sampling_grids import refined
from ...rotation import euler, quaternion
from ...scene.channels import Channel
from ...scene.names import unique_names
from ...scene.objects import SceneObject
from ..exchange import Routine, Target
from ..gltf.float32 import as_float32, centre_if_far
from ..tables.rows import euler_degrees
from .fbx_document import ROOT, Document, animatable, choices, settings
from .fbx_records import Long, fields, record
from .nodes import MOST_HALVINGS, FrameExport, Node, Samples

# An FBX camera looks along its +X.
_CAMERA_TURN = quaternion.from_axis_angle((0, 1, 0), np.pi / 2)
# By FBX's code for each, which lists the turns in the order in which they are made: 0 is its XYZ.
_ORDERS = ("zyx", "yzx", "xzy", "zxy", "yxz", "xyz")
# The first order will do if its middle angle stays this far from gimbal lock, in radians.
_SAFE_ANGLE = np.radians(60)
# Radians. Where angles would stray further from the way between two keys, keys are added.
_MOST_STRAY = np.radians(0.05)
_PROPERTIES: dict[Channel, str] = {
    "position": "Lcl Translation",
    "rotation": "Lcl Rotation",
    "scale": "Lcl Scaling",
}
_INCH = 25.4  # millimetres
_FAR_PLANE = 10_000.0  # metres, for a camera that has none


def write(target: Target) -> bytes:
    """The chosen objects and their parents, in metres with +Y up."""
    export = FrameExport(target, "+y", _CAMERA_TURN)
    document = Document(export.fps, export.times[0], export.times[-1])
    models, played = dict[str | None, Long]({None: ROOT}), list[SceneObject]()
    written = {node.obj.name for node in export.nodes}
    for node in export.each_node():
        obj, parent = node.obj, models[node.obj.parent]
        order, samples = _sampled(export, node)
        times, rows = samples["position"].times, {c: each.values for c, each in samples.items()}
        origin = centre_if_far(rows["position"], target.options.tolerance)
        if not samples["position"].is_still and origin.any():
            (name,) = unique_names([f"{obj.name} origin"], export.scene.by_name)
            parent = _add_model(document, name, parent, times, {"position": origin[None]})
            target.notes.append(f"{obj.name!r} is far out, so it moves within a parent there.")
        else:
            origin = np.zeros(3)
        rows["position"] = rows["position"] - origin
        rows["rotation"] = euler_degrees(rows["rotation"], order)
        if "field_of_view" in rows:
            rows["field_of_view"] = obj.lens.focal_length(rows["field_of_view"])
        # A property is a double, but a curve holds float32.
        rows = {c: x[:1] if (x == x[0]).all() else as_float32(x) for c, x in rows.items()}
        camera = obj if obj.traits.has_lens else None
        models[obj.name] = _add_model(document, obj.name, parent, times, rows, order, camera)
        if camera and any(each.name in written for each in export.scene.children(obj.name)):
            # Blender 5 turns a camera to its own axes, and the camera's children along with it.
            (name,) = unique_names([f"{obj.name} mount"], export.scene.by_name)
            models[obj.name] = _add_model(document, name, parent, times, rows, order)
        played.append(node.restored(_as_played(obj, times, rows, order, origin)))
    export.report(played, "As stored")
    if any(x.obj.traits.has_surface and x.obj.name in export.chosen for x in export.nodes):
        target.notes.append(Routine("Objects are nulls, with no meshes. glTF and USD have those."))
    if export.scene.cuts and not target.options.names:
        target.notes.append("The cuts are left out. USD, .chan and the Blender script have them.")
    return document.packed()


def _sampled(export: FrameExport, node: Node) -> tuple[str, dict[Channel, Samples]]:
    """An order of angles that avoids gimbal lock, and samples that never flip in that order."""
    samples = export.sampled(node, times := export.times_of(node))
    q = samples["rotation"].values
    tilts = {each: np.abs(euler.to_euler(q, each)[:, 1]).max() for each in _ORDERS}
    order = min(_ORDERS, key=lambda each: max(tilts[each], _SAFE_ANGLE))
    if len(times) < 2 or tilts[order] <= _SAFE_ANGLE:
        return order, samples

    def strays(starts: Array, ends: Array) -> Flags:
        first, last = (export.sampled(node, each)["rotation"].values for each in (starts, ends))
        before = euler.to_euler(first, order)
        halfway = euler.from_euler((before + euler.nearest_euler(last, before, order)) / 2, order)
        straight = quaternion.slerp(first, last, 0.5)
        return quaternion.angle_between(halfway, straight) > _MOST_STRAY

    return order, export.sampled(node, refined(times, strays, MOST_HALVINGS))


def _as_played(
    obj: SceneObject, times: Array, rows: Mapping[Channel, Array], order: str, origin: Array
) -> dict[Channel, Samples]:
    """What the stored numbers mean, at the keys and halfway between them."""
    played, finer = {}, np.union1d(times, midpoints(times))
    for channel, values in rows.items():
        at = finer if len(values) > 1 else times[:1]
        values = np.column_stack([np.interp(at, times[: len(x)], x) for x in values.T])
        if channel == "rotation":
            values = euler.from_euler(np.radians(values[:, euler.axes(order)]), order)
        elif channel == "field_of_view":
            values = obj.lens.field_of_view(values)
        played[channel] = Samples(at, values + origin if channel == "position" else values)
    return played


def _add_model(
    document: Document,
    name: str,
    parent: Long,
    times: Array,
    rows: Mapping[Channel, Array],
    order: str = _ORDERS[0],
    camera: SceneObject | None = None,
) -> Long:
    """Add a null or a camera. A channel with more than one row gets curves."""
    transform = {title: rows[c] for c, title in _PROPERTIES.items() if c in rows}
    properties = record(
        "Properties70",
        *settings(RotationActive=True, DefaultAttributeIndex=0),
        # The second code has a parent's scale act on its children as it does in the scene.
        *choices(RotationOrder=_ORDERS.index(order), InheritType=1),
        *(animatable(title, x[0], len(x) > 1) for title, x in transform.items()),
    )
    body = *fields(Version=232), properties, *fields(Shading=True, Culling="CullingOff")
    model = document.add("Model", "Model", name, "Camera" if camera else "Null", *body)
    document.connect(model, parent)
    for title, values in transform.items():
        if len(values) > 1:
            document.animate(model, title, times, values)
    if camera:
        attribute = _add_lens(document, camera, times, rows.get("field_of_view"))
    else:
        flags = fields(TypeFlags="Null")
        attribute = document.add("NodeAttribute", "NodeAttribute", name, "Null", *flags)
    document.connect(attribute, model)
    return model


def _add_lens(document: Document, obj: SceneObject, times: Array, focal: Array | None) -> Long:
    """Add a camera's attribute. `focal` has its focal lengths, unless it is orthographic."""
    lens = obj.lens
    properties = [
        # The codes for a fixed resolution, a view set by the focal length, and a horizontal fit.
        *choices(AspectRatioMode=2, ApertureMode=3, GateFit=2),
        *choices(CameraProjectionType=int(focal is None)),
        *settings(AspectWidth=lens.width, AspectHeight=lens.height, FilmAspectRatio=lens.aspect),
        *settings(FilmWidth=lens.sensor_width / _INCH, FilmHeight=lens.sensor_height / _INCH),
        *settings(NearPlane=lens.near, FarPlane=lens.far or _FAR_PLANE),
    ]
    if focal is None:
        properties += settings(OrthoZoom=lens.width)
    else:
        across = np.degrees(2 * np.arctan(lens.sensor_width / 2 / focal[0]))
        properties += [animatable("FocalLength", focal[0], len(focal) > 1)]
        properties += [animatable("FieldOfView", across)]
    body = record("Properties70", *properties), *fields(TypeFlags="Camera", GeometryVersion=124)
    attribute = document.add("NodeAttribute", "NodeAttribute", obj.name, "Camera", *body)
    if focal is not None and len(focal) > 1:
        document.animate(attribute, "FocalLength", times, focal)
    return attribute
