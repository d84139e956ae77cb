"""The README's studio render: a ball that hops past a row of materials."""

from dataclasses import replace

import numpy as np
from PIL import Image

from weldline.editor.output.frames import FrameDrawer
from weldline.editor.output.offscreen_context import drawing_context, start_qt
from weldline.model import Aim, Asset, Rest, Scene, SceneObject, Spline
from weldline.model.scene import shapes
from weldline.model.scene.geometry import Geometry, Part
from weldline.model.scene.materials import Material
from weldline.render.look import Look
from weldline.render.shot import Shot


def _knot() -> Geometry:
    """A tube round a trefoil knot, about a metre across."""
    t, around = np.linspace(0, 2 * np.pi, 241), np.linspace(0, 2 * np.pi, 25)[:, None, None]
    radius = 0.3 + 0.13 * np.cos(3 * t)
    centres = np.column_stack(
        [radius * np.sin(2 * t), radius * np.cos(2 * t), 0.15 * np.sin(3 * t)]
    )
    along = np.gradient(np.vstack([centres[-2], centres, centres[1]]), axis=0)[1:-1]
    side = np.cross(along, (0, 0, 1))
    side, top = (x / np.linalg.norm(x, axis=1)[:, None] for x in (side, np.cross(side, along)))
    normals = np.cos(around) * side + np.sin(around) * top
    firsts = np.arange(25 * 241).reshape(25, 241)[:-1, :-1].reshape(-1, 1, 1)
    triangles = (firsts + np.array([(0, 1, 242), (0, 242, 241)])).reshape(-1, 3)
    points = (centres + 0.075 * normals).reshape(-1, 3)
    return Geometry((Part(points, triangles, normals.reshape(-1, 3).astype(np.float32)),))


def studio_picture() -> Image.Image:
    """One frame, with shadows and motion blur."""
    geometries, objects = dict[Asset, Geometry](), list[SceneObject]()

    def add(shape: Geometry, at: tuple, size: tuple, colour: tuple, **finish: float) -> None:
        part = replace(shape.parts[0], colours=None, base_colour=(*colour, 1.0)[:4])
        asset = Asset(name := f"Part {len(objects)}")
        geometries[asset] = Geometry((replace(part, material=Material(**finish)),))
        objects.append(SceneObject(name, kind="mesh", asset=asset, rest=Rest(at, scale=size)))

    ball, drum = shapes.sphere(), shapes.cylinder()
    add(drum, (0, 0.15, 0), (2.2, 0.3, 2.2), (0.95, 0.95, 0.95))
    add(_knot(), (0, 1.25, 0), (2, 2, 2), (1, 0.8, 0.42), metallic=1, roughness=0.25)
    add(ball, (-2.2, 0.5, 0.7), (1, 1, 1), (0.9, 0.92, 0.95), metallic=1, roughness=0.1)
    add(shapes.box(), (-3.1, 0.8, -1.2), (0.9, 1.6, 0.9), (0.2, 0.42, 0.75), roughness=0.4)
    add(drum, (3.4, 0.6, -1.6), (0.9, 1.2, 0.9), (0.16, 0.55, 0.5), roughness=0.5)
    add(shapes.box(), (1.9, 0.45, 1.3), (0.9, 0.9, 0.9), (0.65, 0.85, 1, 0.35), roughness=0.1)
    add(ball, (1.9, 0.25, 1.3), (0.5, 0.5, 0.5), (1, 1, 1))
    add(ball, (0, 0, 0), (0.55, 0.55, 0.55), (0.88, 0.2, 0.18), roughness=0.25)
    hop = Spline.through([0, 0.2, 0.4], [(1.2, 2.5, 0), (2.4, 1.9, 0), (3.3, 0.3, 0)])
    objects[-1] = objects[-1].with_track("position", hop)
    eye = Rest((1.2, 3.2, 9), field_of_view=(0.43,))
    objects.append(SceneObject("Camera", kind="camera", rest=eye, aim=Aim(point=(0.15, 0.9, 0))))
    scene, look = Scene(tuple(objects)), Look(ground=True)
    shot = Shot(scene, (2560, 1120), "Camera", None, geometries, look=look, motion_blur=True)
    start_qt()
    with drawing_context():
        (pixels,) = FrameDrawer(shot, 24, single=True).frames([0.17])
    return Image.fromarray(pixels[..., :3]).reduce(2)
