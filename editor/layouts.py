"""The layouts: which docks each shows, where, and how large."""

from dataclasses import dataclass

# Docks by their titles, from the top down, each with its share of the window's height.
Column = dict[str, float]
TABLES = "Control Points and Keys"


@dataclass(frozen=True)
class Layout:
    """One arrangement of the window. Docks that it does not name are closed."""

    tip: str
    left: Column
    right: Column
    bottom: Column
    wide_bottom: bool = False  # the bottom docks run beneath the right ones too
    least_bottom: int = 0  # pixels that a bottom dock starts with, however low the window
    shows_shot: bool = False  # the camera's picture stands beside the viewport


LAYOUTS = {
    "Animate": Layout(
        "A large viewport over the timeline",
        left={},
        right={"Scene": 0.27, "Inspector": 0.47},
        bottom={"Timeline": 0.22},
        wide_bottom=True,
        least_bottom=215,
    ),
    "Analyse": Layout(
        "Plots, control points and problems",
        left={"Scene": 0.25, "Problems": 0.3},
        right={"Inspector": 0.4, TABLES: 0.53},
        bottom={"Timeline": 0.15, "Plots": 0.24},
    ),
    "Camera": Layout(
        "The shot beside the set",
        left={},
        right={"Scene": 0.22, "Inspector": 0.44},
        bottom={"Timeline": 0.28},
        wide_bottom=True,
        least_bottom=215,
        shows_shot=True,
    ),
}
FIRST_LAYOUT = "Analyse"
