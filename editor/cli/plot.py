"""`weldline plot`: the four plots as PNG or SVG, with no display."""

from argparse import ArgumentParser, Namespace

from .arguments import add_objects_option, pixel_size
from .command import Command
from .progress import working
from .reading import read_scene
from .terminal import print_notes


def _add_options(parser: ArgumentParser) -> None:
    add_objects_option(parser, "all that move")
    parser.add_argument(
        "--size",
        type=pixel_size,
        metavar="WxH",
        help="up to 8192 pixels a side (default: 1600x1000 for each object)",
    )


def _run(options: Namespace) -> int:
    from ..output.offscreen_context import start_qt

    scene = read_scene(options)
    print_notes(start_qt())

    from ..output.plot_page import MOST_OBJECTS, moving_objects, write_plots

    names = list(dict.fromkeys(options.names or ())) or moving_objects(scene)
    if len(names) > MOST_OBJECTS and not options.names:
        shown = f"Only the first {MOST_OBJECTS} of {len(names)} moving objects are plotted"
        print_notes([f"{shown}. Choose others with --object."])
        names = names[:MOST_OBJECTS]
    with working("Plotting"):
        write_plots(options.output, options.inputs, scene, names, options.file.name, options.size)
    return 0


COMMAND = Command(
    "plot",
    "Draw velocity and acceleration, linear and angular, as PNG or SVG.",
    "move.weld move.svg",
    _add_options,
    _run,
    "a .png or .svg file",
)
