"""What a fit did: its keys before and after, and how far it moved the motion in the world."""

from dataclasses import dataclass

from ..analysis.difference import differences, worst_by_channel
from ..evaluation.scene import Scene
from ..scene.channels import CHANNELS, Channel
from ..scene.objects import TrackId
from .fit_track import is_smooth
from .recordings import follows_path, is_recording, sample_times


@dataclass(frozen=True)
class ChannelReport:
    """One channel, over all objects. Errors are the largest differences in the world."""

    channel: Channel
    keys_before: int
    keys_after: int
    error: float  # at any time, as it plays
    error_at_samples: float | None  # if a recording was fitted


@dataclass(frozen=True)
class FitReport:
    """The figures of a fit, and the reasons for those that a user might not expect."""

    channels: list[ChannelReport]
    left_alone: list[TrackId]  # they have jolts, but no fit of them kept the tolerance
    replanned: list[str]  # objects whose timing or aim is worked out from a fitted recording


def fit_report(before: Scene, after: Scene, names: list[str] | None = None) -> FitReport:
    """Compare a scene with the fit of the named objects, or of all."""
    chosen = list(before) if names is None else [before[name] for name in dict.fromkeys(names)]
    tracks = [TrackId(each.name, channel) for each in chosen for channel in each.tracks]
    kept = {each for each in tracks if before.track(each) is after.track(each)}
    recordings = {each for each in tracks if each not in kept and is_recording(before.track(each))}
    found = differences(before, after)
    moved = {TrackId(each.name, each.channel) for each in found}
    samples = sample_times(before, recordings, dict.fromkeys(each.name for each in found))
    samples = {which: times for which, times in samples.items() if which in moved}
    playing = worst_by_channel(found)
    sampled = worst_by_channel(differences(before, after, times=samples))
    rows = []
    for channel in CHANNELS:
        own = [each for each in tracks if each.channel == channel]
        if own or channel in playing:
            old, new = (sum(len(scene.track(each)) for each in own) for scene in (before, after))
            error, at_samples = (
                worst[channel].largest if channel in worst else 0.0 for worst in (playing, sampled)
            )
            recorded = any(each.channel == channel for each in (*samples, *recordings))
            # The samples are among the times at which it plays.
            error = max(error, at_samples)
            rows.append(ChannelReport(channel, old, new, error, at_samples if recorded else None))
    left = [each for each in tracks if each in kept and not is_smooth(before.track(each))]
    recorded_objects = dict.fromkeys(each.name for each in samples)
    return FitReport(rows, left, [name for name in recorded_objects if follows_path(before[name])])
