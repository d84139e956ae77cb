"""File > Render and File > Export Plots. What they need is imported when they are first used."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from ...model.formats import Format
from ...render.camera_view import camera_of
from ..files.permission import run_permitted
from ..widgets.job import run_job
from ..widgets.message_boxes import may_replace, reporting_errors
from ..wording import counted
from .context import Context
from .record import Action


def _render(context: Context) -> None:
    from ...render.shot import Shot
    from ..output.dialogs import RenderDialog
    from ..output.offscreen_context import drawing_context
    from ..output.render_files import RenderFiles

    window, workspace, canvas = context.window, context.workspace, context.canvas
    workspace.clock.pause()
    shot = Shot(
        workspace.scene,
        overlays=canvas.display.layers,
        look=canvas.display.look,
        geometries=workspace.geometries,
        subject=workspace.selection.name,
        part=workspace.clock.range if workspace.clock.has_range else None,
    )
    workspace.work_out(lambda: shot.closes)
    dialog = RenderDialog(
        window, shot, canvas.view, workspace.clock.time, camera_of(canvas.display)
    )
    if not dialog.exec():
        return
    job = dialog.job
    canvas.update_display(look=job.shot.look)
    path = _choose_file(
        context, "Render", job.format.title, job.format.suffix, (".png", ".gif", ".mp4")
    )
    if path is None:
        return
    if path.suffix.lower() != job.format.suffix:
        job = replace(job, format=RenderFiles.named(path, moving=False).format)
    with reporting_errors(window):
        inputs = workspace.document.inputs
        files = run_permitted(window, inputs, "Checking…", partial(job.checked_files, path, inputs))
        if not files or not _may_write(context, [each for each in files if each != path]):
            return
        work = partial(job.write, path, inputs, drawing_context())
        notes = run_job(window, f"Rendering {path.name}…", work, cleans_up=True)
        if notes is None:
            workspace.status_message.emit("The render was cancelled, and nothing was written")
            return
        done = "{} of {}×{}".format(counted(len(job.times), "frame"), *job.shot.size)
        workspace.notice.emit(f"Rendered {path.name}", [f"{done}, in {path.parent}.", *notes])


def _export_plots(context: Context) -> None:
    from ..output.dialogs import PlotsDialog
    from ..output.plot_page import write_plots

    window, workspace = context.window, context.workspace
    dialog = PlotsDialog(window, workspace.scene, workspace.selection.name)
    if not dialog.exec():
        return
    if path := _choose_file(context, "Export Plots", dialog.kind, dialog.suffix, (".png", ".svg")):
        with reporting_errors(window):
            source, inputs = workspace.document.title, workspace.document.inputs
            what = workspace.scene, dialog.names, source, dialog.chosen_size
            work = partial(write_plots, path, inputs, *what)
            if run_job(window, f"Exporting {path.name}…", work, cleans_up=True):
                workspace.notice.emit(f"Exported {path.name}", [f"The plots are in {path.parent}."])


def _choose_file(
    context: Context, title: str, kind: str, suffix: str, others: tuple[str, ...]
) -> Path | None:
    """Ask for a file to write. A name typed with one of the `others` asks for that kind."""
    suffixes = tuple(dict.fromkeys((suffix, *others)))
    return context.documents.choose_target(title, Format(suffix[1:], kind, suffixes, module=""))


def _may_write(context: Context, frames: list[Path]) -> bool:
    """Ask before replacing numbered frames, as the file dialog knew only the bare name."""
    old = [each for each in frames if each.exists()]
    return not old or may_replace(
        context.window, f"This would replace {counted(len(old), 'frame')}, from {old[0].name} on."
    )


RENDER = Action(
    "file.render",
    "Ren&der…",
    _render,
    ["F12"],
    "movie-open-outline",
    tip="Make a picture, a GIF or a video",
    enabled=lambda c: c.scene.objects,
)
EXPORT_PLOTS = Action(
    "file.export_plots",
    "Export &Plots…",
    _export_plots,
    icon="chart-line",
    tip="Save the four plots as PNG or SVG",
    enabled=lambda c: c.scene.objects and c.workspace.evaluator.duration > 0,
)
