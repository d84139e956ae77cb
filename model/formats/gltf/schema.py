"""The parts of glTF's JSON that Weldline reads, under the specification's names.

msgspec checks each record, and its errors name the field that does not fit.
"""

from collections.abc import Sequence
from typing import Annotated, Any, Literal, TypeVar

from msgspec import Meta, Struct, field

from ...errors import WeldlineError

Item = TypeVar("Item")
Index = Annotated[int, Meta(ge=0)]
Count = Annotated[int, Meta(ge=1)]
Triple = tuple[float, float, float]
Quadruple = tuple[float, float, float, float]
Interpolation = Literal["STEP", "LINEAR", "CUBICSPLINE"]
# Not literals, which msgspec would refuse when they are written as 5126.0.
ComponentType = Annotated[int, Meta(ge=5120, le=5126)]
# A mesh is known to be a kind's own shape by the file's generator and by its name: this prefix,
# and then the kind's name.
GENERATOR = "Weldline"
SHAPE_PREFIX = "Weldline "
WHITE = (1.0, 1.0, 1.0, 1.0)


def entry(items: Sequence[Item], index: int, what: str) -> Item:
    """The item at an index that the file gives, or an error that calls it `what`."""
    if index >= len(items):
        raise WeldlineError(f"there is no {what} {index}; the file has {len(items)}")
    return items[index]


class Entry(Struct, rename="camel", frozen=True, gc=False):
    """The base of all records. Fields that are not listed are skipped, as glTF asks of a reader."""


class Buffer(Entry, frozen=True):
    """A block of bytes: at a URI, or else the binary chunk of a GLB."""

    byte_length: Index
    uri: str | None = None


class Meshopt(Entry, frozen=True):
    """Where a buffer view's compressed bytes are, and how to unpack them."""

    buffer: Index
    byte_length: Index
    byte_stride: Annotated[int, Meta(ge=1, le=256)]
    count: Count
    mode: Literal["ATTRIBUTES", "TRIANGLES", "INDICES"]
    byte_offset: Index = 0
    filter: Literal["NONE", "OCTAHEDRAL", "QUATERNION", "EXPONENTIAL", "COLOR"] = "NONE"


class ViewExtensions(Entry, frozen=True):
    """The extensions of a `BufferView`."""

    meshopt: Meshopt | None = field(name="KHR_meshopt_compression", default=None)
    early_meshopt: Meshopt | None = field(name="EXT_meshopt_compression", default=None)


class BufferView(Entry, frozen=True):
    """A range of a buffer."""

    buffer: Index
    byte_length: Index
    byte_offset: Index = 0
    byte_stride: Annotated[int, Meta(ge=0, le=252)] = 0
    extensions: ViewExtensions = ViewExtensions()


class SparseValues(Entry, frozen=True):
    """Where the rows that a sparse accessor replaces are stored."""

    buffer_view: Index
    byte_offset: Index = 0


class SparseIndices(SparseValues, frozen=True, kw_only=True):
    """Where the numbers of those rows are stored."""

    component_type: ComponentType


class Sparse(Entry, frozen=True):
    """Rows that replace some of an accessor's."""

    count: Count
    indices: SparseIndices
    values: SparseValues


class Accessor(Entry, frozen=True):
    """A table of numbers in a buffer view. With no view it is all zeros."""

    component_type: ComponentType
    count: Count
    type: str
    buffer_view: Index | None = None
    byte_offset: Index = 0
    normalized: bool = False
    sparse: Sparse | None = None
    min: Any = None  # The bounds only help to tell nameless meshes apart.
    max: Any = None


class Image(Entry, frozen=True):
    """A picture, at a URI or in a buffer view."""

    uri: str | None = None
    buffer_view: Index | None = None


class TextureSource(Entry, frozen=True):
    """The image of a texture, or of one of its extensions such as EXT_texture_webp."""

    source: Index | None = None


class TextureSampler(Entry, frozen=True):
    """How a texture is filtered and wrapped, in OpenGL's codes."""

    mag_filter: int = 0
    wrap_s: int = 0
    wrap_t: int = 0


class Texture(TextureSource, frozen=True):
    """An image, with its alternatives in other formats."""

    sampler: Index | None = None
    extensions: dict[str, TextureSource] = {}


class TextureTransform(Entry, frozen=True):
    """A scale, a rotation and an offset of texture coordinates."""

    offset: tuple[float, float] = (0.0, 0.0)
    rotation: float = 0.0
    scale: tuple[float, float] = (1.0, 1.0)
    tex_coord: Index | None = None


class TextureExtensions(Entry, frozen=True):
    """The extensions of a `TextureInfo`."""

    transform: TextureTransform = field(name="KHR_texture_transform", default=TextureTransform())


class TextureInfo(Entry, frozen=True):
    """A material's use of a texture, with one of the mesh's sets of coordinates."""

    index: Index
    tex_coord: Index = 0
    scale: float = 1.0  # of a normal map
    strength: float = 1.0  # of an occlusion map
    extensions: TextureExtensions = TextureExtensions()


class MetallicRoughness(Entry, frozen=True):
    """A material's base colour in linear light, its metalness and roughness, and their maps."""

    base_color_factor: Quadruple = WHITE
    base_color_texture: TextureInfo | None = None
    metallic_factor: float = 1.0
    roughness_factor: float = 1.0
    metallic_roughness_texture: TextureInfo | None = None


class Emission(Entry, frozen=True):
    """A factor for light that is brighter than white."""

    emissive_strength: float = 1.0


class MaterialExtensions(Entry, frozen=True):
    """The extensions of a `Material`."""

    emission: Emission = field(name="KHR_materials_emissive_strength", default=Emission())
    unlit: Entry | None = field(name="KHR_materials_unlit", default=None)


class Material(Entry, frozen=True):
    """How a primitive is coloured."""

    pbr_metallic_roughness: MetallicRoughness = MetallicRoughness()
    normal_texture: TextureInfo | None = None
    occlusion_texture: TextureInfo | None = None
    emissive_texture: TextureInfo | None = None
    emissive_factor: Triple = (0.0, 0.0, 0.0)
    alpha_mode: str = "OPAQUE"
    alpha_cutoff: float = 0.5
    double_sided: bool = False
    extensions: MaterialExtensions = MaterialExtensions()


class Draco(Entry, frozen=True):
    """Where a primitive's compressed vertices are, and the id of each attribute among them."""

    buffer_view: Index
    attributes: dict[str, Index]


class PrimitiveExtensions(Entry, frozen=True):
    """The extensions of a `Primitive`."""

    draco: Draco | None = field(name="KHR_draco_mesh_compression", default=None)


class Primitive(Entry, frozen=True):
    """Triangles, lines or points of one material. Attributes and indices are accessors."""

    attributes: dict[str, Index]
    indices: Index | None = None
    material: Index | None = None
    mode: Annotated[int, Meta(ge=0, le=6)] = 4
    targets: list[dict[str, Index]] = []
    extensions: PrimitiveExtensions = PrimitiveExtensions()


class Mesh(Entry, frozen=True):
    """The primitives that a node can show."""

    primitives: list[Primitive]
    weights: list[float] = []
    name: str = ""


class Perspective(Entry, frozen=True):
    """A perspective lens. `yfov` is the vertical field of view, in radians."""

    yfov: float
    znear: float
    zfar: float | None = None
    aspect_ratio: float | None = None


class Orthographic(Entry, frozen=True):
    """A parallel lens. `xmag` and `ymag` are half its width and height."""

    xmag: float
    ymag: float
    znear: float
    zfar: float


class Camera(Entry, frozen=True):
    """A lens of one of the two kinds."""

    perspective: Perspective | None = None
    orthographic: Orthographic | None = None


class Visibility(Entry, frozen=True):
    """Whether a node and its descendants are shown."""

    visible: bool = True


class NodeExtensions(Entry, frozen=True):
    """The extensions of a `Node`."""

    visibility: Visibility = field(name="KHR_node_visibility", default=Visibility())


class Node(Entry, frozen=True):
    """A transform, as a matrix or in parts, with what it shows. Its quaternion has w last."""

    name: str = ""
    children: list[Index] = []
    translation: Triple = (0.0, 0.0, 0.0)
    rotation: Quadruple = (0.0, 0.0, 0.0, 1.0)
    scale: Triple = (1.0, 1.0, 1.0)
    matrix: Annotated[list[float], Meta(min_length=16, max_length=16)] | None = None
    mesh: Index | None = None
    camera: Index | None = None
    skin: Index | None = None
    weights: list[float] = []
    extensions: NodeExtensions = NodeExtensions()


class Skin(Entry, frozen=True):
    """The nodes that bend a mesh, each with the matrix from the mesh's space to its own."""

    joints: Annotated[list[Index], Meta(min_length=1)]
    inverse_bind_matrices: Index | None = None


class NodeScene(Entry, frozen=True):
    """One of the file's scenes, by its top-level nodes."""

    nodes: list[Index] = []


class Pointer(Entry, frozen=True):
    """The JSON pointer to an animated property."""

    pointer: str = ""


class TargetExtensions(Entry, frozen=True):
    """The extensions of a `ChannelTarget`."""

    pointer: Pointer = field(name="KHR_animation_pointer", default=Pointer())


class ChannelTarget(Entry, frozen=True):
    """What a channel animates: a node's property, or whatever a pointer names."""

    path: str
    node: Index | None = None
    extensions: TargetExtensions = TargetExtensions()


class Channel(Entry, frozen=True):
    """A sampler, and what it animates."""

    sampler: Index
    target: ChannelTarget


class Sampler(Entry, frozen=True):
    """Keys: an accessor of times, and one of values."""

    input: Index
    output: Index
    interpolation: Interpolation = "LINEAR"


class Animation(Entry, frozen=True):
    """A clip."""

    channels: list[Channel]
    samplers: list[Sampler]
    name: str = ""


class AssetInfo(Entry, frozen=True):
    """The version of glTF, and the program that wrote the file."""

    version: str
    generator: str = ""


class Root(Entry, frozen=True):
    """The whole file. Its records refer to one another by their index in these lists."""

    asset: AssetInfo
    extensions_used: list[str] = []
    extensions_required: list[str] = []
    buffers: list[Buffer] = []
    buffer_views: list[BufferView] = []
    accessors: list[Accessor] = []
    images: list[Image] = []
    samplers: list[TextureSampler] = []
    textures: list[Texture] = []
    materials: list[Material] = []
    meshes: list[Mesh] = []
    cameras: list[Camera] = []
    nodes: list[Node] = []
    scene: Index = 0
    scenes: list[NodeScene] = []
    skins: list[Skin] = []
    animations: list[Animation] = []
