"""Commands for a scan and its cameras."""

from ...model import SceneObject, edits
from ...model.scene.scans import main_scan
from .context import Context, has_object
from .record import Action


def _scan(context: Context) -> SceneObject | None:
    """The active object if it is splats or points, or else the scene's main scan."""
    active = context.workspace.active
    if active and (active.traits.is_scan or active.traits.is_cloud):
        return active
    return main_scan(context.scene)


def _stand_scan(context: Context) -> None:
    scan, workspace, time = _scan(context), context.workspace, context.clock.time
    assert scan is not None
    geometry = workspace.geometries.get(scan.asset) if scan.asset else None
    if workspace.apply(
        "Stand the scan upright",
        lambda scene: edits.stand_scan_upright(scene, scan.name, time, geometry),
    ):
        context.canvas.frame_all()


def _toggle_reference(context: Context) -> None:
    reference = not context.obj.is_reference
    label = "Make a reference" if reference else "Make a shot"
    context.edit_active(label, edits.set_reference, reference=reference)


STAND_SCAN = Action(
    "object.upright.scan",
    "The &Scan, by Its Cameras or Ground",
    _stand_scan,
    tip="Find the scan's true vertical, and turn it upright with its cameras",
    enabled=lambda c: _scan(c) is not None,
)
REFERENCE = Action(
    "object.reference",
    "Reference Camera",
    _toggle_reference,
    tip="A reference shows where a scan's photographs were taken, and is never the shot",
    enabled=lambda c: has_object(c) and c.obj.capture and c.obj.traits.has_lens,
    checked=lambda c: has_object(c) and c.obj.is_reference,
)
