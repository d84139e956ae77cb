"""Choosing which of its clips a model in a scene plays, and whether that loops."""

from dataclasses import replace
from pathlib import Path

from ... import storage
from ...errors import WeldlineError, within
from ...evaluation.scene import Scene
from ...scene.relatives import relatives_in
from ..exchange import ReadOptions, Source
from .clips import clip_names
from .file import GltfFile
from .reader import read


def with_clip(scene: Scene, name: str, clip: int | str | None, loop: bool) -> Scene:
    """The work of `choose_clip`."""
    part = next((each for each in scene.family(name) if each.source), None)
    if part is None or part.source is None:
        raise WeldlineError(f"{name!r} is not part of a model that has clips")
    path, former = Path(part.source.path), part.source.clip
    with within(f"Cannot open {path}"):
        data = storage.read_bytes(path)
        names = clip_names(GltfFile(data, path))
        if isinstance(clip, str):
            if clip not in names:
                raise WeldlineError(
                    f"there is no clip {clip!r}; it has {', '.join(names[:20]) or 'none'}"
                )
            clip = names.index(clip)
        old = read(
            Source(data, path, ReadOptions(clip=former if former in range(len(names)) else None))
        )
        new = read(Source(data, path, ReadOptions(clip=clip, loop=bool(loop))))
    relatives, objects = relatives_in(scene.outline), dict(scene.by_name)
    for before, after in zip(old, new, strict=True):
        if after.source and (found := relatives.of(part.name, after.source.node)):
            obj = objects[found]
            for channel in before.tracks if former is not None else ():
                obj = obj.with_track(channel, None)
            for channel, track in after.tracks.items() if clip is not None else ():
                obj = obj.with_track(channel, track)
            link = replace(after.source, path=part.source.path, clip=clip)
            objects[found] = replace(obj, source=link)
    # A name and an end that came with the last clip go with it.
    title = new.clip_name if scene.clip_name == old.clip_name else scene.clip_name
    end = None if scene.end == old.end else scene.end
    chosen = scene.changed(objects=tuple(objects.values()), clip_name=title, end=end)
    outlasts = clip is not None and end is None and new.stop > chosen.stop
    return chosen.changed(end=new.stop) if outlasts else chosen
