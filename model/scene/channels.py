"""The table of channels: everything about an object that keys can animate.

To add a channel, add its name to `Channel` and its record to `CHANNELS`, then a field of that name
to both `Rest` and `SceneObject` in objects.py. Saving, editing, fitting, measuring and glTF all
work from this table. A channel other than the rotation has one to three components.
"""

from dataclasses import dataclass
from math import inf, radians
from typing import Literal

Channel = Literal["position", "rotation", "scale", "colour", "field_of_view"]
Numbers = tuple[float, ...]
Owner = Literal["object", "camera", "surface"]


@dataclass(frozen=True, kw_only=True)
class ChannelTraits:
    """What the rest of the program needs to know about a channel."""

    title: str
    default: Numbers
    # What a person sees its numbers called. A rotation is shown as three angles.
    components: tuple[str, ...]
    # The JSON pointer of its property in a glTF file, with {} for a node, a camera or a material.
    gltf_pointer: str
    # The error that a fit, a bake or an export may leave: the user's distance or angle, or a fixed
    # amount in the channel's own unit.
    tolerance: Literal["distance", "angle"] | float
    unit: Literal["m", "rad", ""] = ""  # Radians are shown as degrees.
    range: tuple[float, float] = (-inf, inf)  # of each component, as editors limit it
    owner: Owner = "object"  # It applies to every object, to cameras, or to what has a surface.
    checked: bool = True  # whether its jolts are listed as problems
    short_title: str = ""  # for the timeline, if the title is too long
    motion_noun: str = ""  # what a change in it is called, if not by its title

    @property
    def width(self) -> int:
        """How many numbers one value has."""
        return len(self.default)

    @property
    def noun(self) -> str:
        """The word for it in a sentence, as in "the zoom is lost"."""
        return self.motion_noun or self.title.lower()


CHANNELS: dict[Channel, ChannelTraits] = {
    "position": ChannelTraits(
        title="Position",
        default=(0.0, 0.0, 0.0),
        components=("X", "Y", "Z"),
        gltf_pointer="/nodes/{}/translation",
        tolerance="distance",
        unit="m",
    ),
    "rotation": ChannelTraits(
        title="Rotation",
        default=(1.0, 0.0, 0.0, 0.0),
        components=("X", "Y", "Z"),
        gltf_pointer="/nodes/{}/rotation",
        tolerance="angle",
        unit="rad",
    ),
    "scale": ChannelTraits(
        title="Scale",
        default=(1.0, 1.0, 1.0),
        components=("X", "Y", "Z"),
        gltf_pointer="/nodes/{}/scale",
        tolerance="distance",  # by how far it moves a point one metre from the pivot
    ),
    # In sRGB. It tints the object's own colours.
    "colour": ChannelTraits(
        title="Colour",
        default=(1.0, 1.0, 1.0),
        components=("R", "G", "B"),
        gltf_pointer="/materials/{}/pbrMetallicRoughness/baseColorFactor",
        tolerance=0.5 / 255,  # half a step of eight bits
        range=(0.0, 1.0),
        owner="surface",
        checked=False,
    ),
    "field_of_view": ChannelTraits(
        title="Field of view",
        default=(0.8,),
        components=("Vertical",),
        gltf_pointer="/cameras/{}/perspective/yfov",
        tolerance="angle",
        unit="rad",
        # A flat picture shows less than half a turn. `SceneObject.clamped` allows round ones more.
        range=(radians(0.1), radians(179)),
        owner="camera",
        short_title="Lens",
        motion_noun="zoom",
    ),
}
# The channels that place an object and its children.
TRANSFORM: tuple[Channel, ...] = ("position", "rotation", "scale")
