"""`weldline render`: pictures and video, with no display."""

import re
from argparse import ArgumentParser, ArgumentTypeError, BooleanOptionalAction, Namespace

from ...model import WeldlineError
from ...model.errors import within
from ...model.evaluation.scene import excerpt
from ...model.evaluation.stamps import scene_time
from ...model.formats.inputs import assets_of
from ..wording import counted
from .arguments import add_range_options, given_range, number, pixel_size
from .command import Command
from .progress import working
from .reading import read_scene
from .terminal import print_notes


def _add_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--size",
        type=pixel_size,
        metavar="WxH",
        help="up to 8192 pixels a side (default: the camera's own, or 1280x720)",
    )
    when = parser.add_mutually_exclusive_group().add_argument
    when("--at", type=number, metavar="T", help="the time of a single PNG (default: the start)")
    when(
        "--fps",
        type=number,
        metavar="N",
        help="the frame rate (default: the scene's); it makes a .png a sequence",
    )
    add_range_options(parser)
    where = parser.add_mutually_exclusive_group().add_argument
    where("--camera", metavar="NAME", help="look through this camera (default: the cuts)")
    where("--overview", action="store_true", help="frame the whole motion, through no camera")
    add(
        "--overlays",
        action=BooleanOptionalAction,
        help="draw the grid, paths and labels (default: only where there is no camera)",
    )
    add("--object", metavar="NAME", help="whose path is marked (default: the first animated)")
    add = parser.add_argument_group("the look").add_argument
    add("--look", choices=("studio", "flat"), default="studio", help="lit, or as when editing")
    add("--ground", action="store_true", help="cast shadows, on objects and on a ground")
    add("--exposure", type=number, default=0.0, metavar="STOPS", help="+1 is twice the light")
    add("--background", type=_background, metavar="COLOUR", help="transparent, or #RRGGBB")
    add("--motion-blur", action="store_true", help="keep the shutter open for half of each frame")
    add("--burn-in", action="store_true", help="write the frame and the lens on each picture")


def _background(text: str) -> tuple[float, ...]:
    """A colour's red, green, blue and alpha."""
    if text.lower() == "transparent":
        return 0.0, 0.0, 0.0, 0.0
    if not re.fullmatch(r"#?[0-9a-fA-F]{6}", text):
        raise ArgumentTypeError(f"{text!r} is neither transparent nor a colour such as '#f0f0f0'")
    return *(level / 255 for level in bytes.fromhex(text[-6:])), 1.0


def _run(options: Namespace) -> int:
    from ..output.offscreen_context import drawing_context, start_qt
    from ..output.render_files import RenderFiles, RenderFormat

    with within(f"Cannot render {options.output}"):
        target = RenderFiles.named(options.output, moving=options.fps is not None)
        if options.at is not None and target.format is not RenderFormat.PICTURE:
            raise WeldlineError("--at makes one picture, so give it a plain name that ends in .png")
    scene = read_scene(options)
    with within(f"Cannot render {options.output}"):
        asked = given_range(options, scene)
        part = excerpt(scene, *asked).play_span if asked else (scene.start, scene.stop)
    print_notes(start_qt())

    from ...render.look import Look
    from ...render.scene_display import Layers
    from ...render.shot import Shot, cameras, has_scenery, usual_size
    from ..files.reading import read_geometries
    from ..output.render_job import RenderJob

    camera = options.camera
    cuts = camera is None and not options.overview
    if cuts:
        camera = scene.camera_at(scene.start)
    if camera in cameras(scene) and not has_scenery(scene):
        print_notes(["The scene has nothing for the camera to see. --overview shows its path."])
    geometries, faults = read_geometries(assets_of(scene))
    print_notes(f"{each}. It is left out of the picture." for each in faults)
    overlays = camera is None if options.overlays is None else options.overlays
    if options.look == "flat" and (options.ground or options.exposure):
        print_notes(["--ground and --exposure belong to the studio look, so they do nothing."])
    shot = Shot(
        scene,
        options.size or usual_size(scene, camera),
        camera,
        Layers() if overlays else None,
        geometries,
        None if options.object is None else scene[options.object].name,
        cuts=cuts,
        look=Look(options.look == "studio", options.exposure, options.ground, options.background),
        motion_blur=options.motion_blur,
        burn_in=options.burn_in,
        part=None if part == (scene.start, scene.stop) else part,
    )
    if shot.overlays and shot.marked not in (None, shot.subject) and len(scene.objects) > 1:
        print_notes([f"The overlays mark {shot.marked!r}. Choose another with --object."])
    fps = scene.fps if options.fps is None else options.fps
    moment = part[0] if options.at is None else scene_time(scene, options.at)
    job = RenderJob(shot, target.format, fps, moment)
    with working("Rendering"):
        notes = job.write(target.path, options.inputs, drawing_context())
    files = job.files(target.path)
    written = f"{files[0]} to {files[-1].name}" if len(files) > 1 else files[0]
    used = dict.fromkeys(map(shot.camera_at, job.times.tolist()))
    source = "as an overview" if camera is None else f"through {' and '.join(map(repr, used))}"
    summary = "{} of {}x{}".format(counted(len(job.times), "frame"), *shot.size)
    print_notes([*notes, f"Wrote {written}: {summary}, {source}."])
    return 0


COMMAND = Command(
    "render",
    "Draw a PNG, a PNG sequence, a GIF or an MP4.",
    "move.weld move.mp4 --ground --motion-blur",
    _add_options,
    _run,
    "a .png, .gif or .mp4; for a sequence, a folder or a name such as shot_####.png",
)
