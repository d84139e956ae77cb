"""`weldline render`: pictures and video, with no display."""

import argparse
import re
import signal
from pathlib import Path

from ...model import WeldlineError
from ...model.errors import within
from ...model.evaluation.stamps import scene_time
from ..wording import counted
from .command import Command
from .reading import number, read_scene
from .terminal import print_notes


def add_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "output",
        type=Path,
        metavar="OUT",
        help="a .png, .gif or .mp4; for a sequence, a folder or a name such as shot_####.png",
    )
    add(
        "--size",
        type=pixel_size,
        metavar="WxH",
        help="up to 8192 pixels a side (default: 1280x720, or the camera's shape)",
    )
    when = parser.add_mutually_exclusive_group().add_argument
    when("--at", type=number, metavar="T", help="the time of a single PNG (default: the start)")
    when(
        "--fps",
        type=number,
        metavar="N",
        help="the frame rate (default: the scene's); it makes a .png a sequence",
    )
    where = parser.add_mutually_exclusive_group().add_argument
    where("--camera", metavar="NAME", help="look through this camera (default: the first shown)")
    where("--overview", action="store_true", help="frame the whole motion, through no camera")
    add("--no-overlays", action="store_true", help="only the objects: no grid, paths or labels")
    add("--object", metavar="NAME", help="whose path is marked (default: the first animated)")


def pixel_size(text: str) -> tuple[int, int]:
    sides = re.fullmatch(r"(\d{1,9})[xX×](\d{1,9})", text)
    if sides is None:
        raise argparse.ArgumentTypeError(f"{text!r} is not a size in pixels, such as 1280x720")
    return int(sides[1]), int(sides[2])


def run(options: argparse.Namespace) -> int:
    from ..output.surface import drawing_context, start_qt
    from ..output.targets import Medium, Target

    with within(f"Cannot render {options.output}"):
        target = Target.named(options.output, moving=options.fps is not None)
        if options.at is not None and target.medium is not Medium.PICTURE:
            raise WeldlineError("--at makes one picture, so give it a plain name that ends in .png")
    scene = read_scene(options)
    print_notes(start_qt())

    from tqdm import tqdm

    from ...render.shot import Shot, cameras, has_scenery, usual_size
    from ...render.stage import Layers
    from ..files.reading import read_geometries
    from ..output.film import Film

    camera = options.camera
    if camera is None and not options.overview:
        camera = next((each.name for each in scene.shown if each.kind == "camera"), None)
    if camera in cameras(scene) and not has_scenery(scene):
        print_notes(["The scene has nothing for the camera to see. --overview shows its path."])
    assets = dict.fromkeys(each.asset for each in scene if each.asset)
    geometries, faults = read_geometries(assets) if assets else ({}, [])
    print_notes(f"{each}. It is left out of the picture." for each in faults)
    shot = Shot(
        scene,
        options.size or usual_size(scene, camera),
        camera,
        None if options.no_overlays else Layers(),
        geometries,
        None if options.object is None else scene[options.object].name,
    )
    fps = scene.fps if options.fps is None else options.fps
    film = Film(
        shot,
        target.medium,
        fps,
        scene.start if options.at is None else scene_time(scene, options.at),
    )
    count = len(film.times)
    # Being told to stop should clear the drafts away, as Ctrl+C does.
    usual = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        # A quick render needs no bar.
        with tqdm(
            total=count, unit="frame", delay=0.5, mininterval=0.5, leave=False, disable=None
        ) as bar:
            notes = film.write(target.path, options.inputs, drawing_context(), bar.update)
    finally:
        signal.signal(signal.SIGTERM, usual)
    files = film.files(target.path)
    written = f"{files[0]} to {files[-1].name}" if len(files) > 1 else files[0]
    source = "as an overview" if camera is None else f"through {camera!r}"
    summary = "{} of {}x{}".format(counted(count, "frame"), *shot.size)
    print_notes([*notes, f"Wrote {written}: {summary}, {source}."])
    return 0


COMMAND = Command(
    "render",
    "Draw a PNG, a PNG sequence, a GIF or an MP4.",
    "move.weld move.mp4 --size 1920x1080 --no-overlays",
    add_options,
    run,
)
