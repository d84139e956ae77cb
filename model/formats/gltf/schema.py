"""The parts of glTF's JSON that Weldline reads. msgspec names the field that does not fit."""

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
WHITE = (1.0, 1.0, 1.0, 1.0)


def entry(items: Sequence[Item], index: int, what: str) -> Item:
    if index >= len(items):
        raise WeldlineError(f"there is no {what} {index}; the file has {len(items)}")
    return items[index]


class Entry(Struct, rename="camel", frozen=True, gc=False):
    """Fields that are not listed are skipped, as glTF asks of a reader."""


class Buffer(Entry, frozen=True):
    byte_length: Index
    uri: str | None = None


class BufferView(Entry, frozen=True):
    buffer: Index
    byte_length: Index
    byte_offset: Index = 0
    byte_stride: Annotated[int, Meta(ge=0, le=252)] = 0
    extensions: dict[str, Entry] = {}


class SparseValues(Entry, frozen=True):
    buffer_view: Index
    byte_offset: Index = 0


class SparseIndices(SparseValues, frozen=True, kw_only=True):
    component_type: ComponentType


class Sparse(Entry, frozen=True):
    count: Count
    indices: SparseIndices
    values: SparseValues


class Accessor(Entry, frozen=True):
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
    uri: str | None = None
    buffer_view: Index | None = None


class TextureSource(Entry, frozen=True):
    source: Index | None = None


class Texture(TextureSource, frozen=True):
    extensions: dict[str, TextureSource] = {}


class TextureTransform(Entry, frozen=True):
    offset: tuple[float, float] = (0.0, 0.0)
    rotation: float = 0.0
    scale: tuple[float, float] = (1.0, 1.0)
    tex_coord: Index | None = None


class TextureExtensions(Entry, frozen=True):
    transform: TextureTransform = field(name="KHR_texture_transform", default=TextureTransform())


class TextureUse(Entry, frozen=True):
    index: Index
    tex_coord: Index = 0
    extensions: TextureExtensions = TextureExtensions()


class Paint(Entry, frozen=True):
    base_color_factor: Quadruple = WHITE
    base_color_texture: TextureUse | None = None


class Material(Entry, frozen=True):
    pbr_metallic_roughness: Paint = Paint()
    alpha_mode: str = "OPAQUE"


class Draco(Entry, frozen=True):
    buffer_view: Index
    attributes: dict[str, Index]


class PrimitiveExtensions(Entry, frozen=True):
    draco: Draco | None = field(name="KHR_draco_mesh_compression", default=None)


class Primitive(Entry, frozen=True):
    attributes: dict[str, Index]
    indices: Index | None = None
    material: Index | None = None
    mode: Annotated[int, Meta(ge=0, le=6)] = 4
    targets: list[Entry] = []
    extensions: PrimitiveExtensions = PrimitiveExtensions()


class Mesh(Entry, frozen=True):
    primitives: list[Primitive]
    name: str = ""


class Perspective(Entry, frozen=True):
    yfov: float
    znear: float
    zfar: float | None = None
    aspect_ratio: float | None = None


class Orthographic(Entry, frozen=True):
    xmag: float
    ymag: float
    znear: float
    zfar: float


class Camera(Entry, frozen=True):
    perspective: Perspective | None = None
    orthographic: Orthographic | None = None


class Visibility(Entry, frozen=True):
    visible: bool = True


class NodeExtensions(Entry, frozen=True):
    visibility: Visibility = field(name="KHR_node_visibility", default=Visibility())


class Node(Entry, frozen=True):
    name: str = ""
    children: list[Index] = []
    translation: Triple = (0.0, 0.0, 0.0)
    rotation: Quadruple = (0.0, 0.0, 0.0, 1.0)
    scale: Triple = (1.0, 1.0, 1.0)
    matrix: Annotated[list[float], Meta(min_length=16, max_length=16)] | None = None
    mesh: Index | None = None
    camera: Index | None = None
    skin: Index | None = None
    extensions: NodeExtensions = NodeExtensions()


class Skin(Entry, frozen=True):
    joints: Annotated[list[Index], Meta(min_length=1)]
    inverse_bind_matrices: Index | None = None


class NodeScene(Entry, frozen=True):
    nodes: list[Index] = []


class Pointer(Entry, frozen=True):
    pointer: str = ""


class TargetExtensions(Entry, frozen=True):
    pointer: Pointer = field(name="KHR_animation_pointer", default=Pointer())


class ChannelTarget(Entry, frozen=True):
    path: str
    node: Index | None = None
    extensions: TargetExtensions = TargetExtensions()


class Channel(Entry, frozen=True):
    sampler: Index
    target: ChannelTarget


class Sampler(Entry, frozen=True):
    input: Index
    output: Index
    interpolation: Interpolation = "LINEAR"


class Animation(Entry, frozen=True):
    channels: list[Channel]
    samplers: list[Sampler]
    name: str = ""


class About(Entry, frozen=True):
    version: str
    generator: str = ""


class Root(Entry, frozen=True):
    asset: About
    extensions_used: list[str] = []
    extensions_required: list[str] = []
    buffers: list[Buffer] = []
    buffer_views: list[BufferView] = []
    accessors: list[Accessor] = []
    images: list[Image] = []
    textures: list[Texture] = []
    materials: list[Material] = []
    meshes: list[Mesh] = []
    cameras: list[Camera] = []
    nodes: list[Node] = []
    scene: Index = 0
    scenes: list[NodeScene] = []
    skins: list[Skin] = []
    animations: list[Animation] = []
