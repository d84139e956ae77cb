"""Finds the beats of a sound.

Onsets are peaks of the spectral flux. A few lone hits, such as claps or a metronome's clicks, are
the beats themselves. In anything busier the tempo comes from the autocorrelation of the flux, and
the beats from dynamic programming, as in Ellis, "Beat Tracking by Dynamic Programming" (2007). That
allows for a tempo that drifts, but not for one that changes much. The constants are empirical.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..arrays import Array, Indices
from ..runtime.jobs import report_progress
from .decoding import FULL_SCALE, RATE, Audio

_STEPS = 100  # of the flux in a second
_HOP, _WINDOW, _STEPS_AT_ONCE = RATE // _STEPS, 1024, 2000
# Bands of about equal width in pitch, so that a bass drum counts for as much as a cymbal.
_BAND_STARTS = np.unique(np.geomspace(1, _WINDOW // 3, 24).astype(np.intp))
_SHORTEST_BEAT, _QUICK_BEAT, _USUAL_BEAT, _LONGEST_BEAT = 0.24, 0.4, 0.5, 1.5  # seconds
_FAINT = 0.1  # An onset below this share of the usual strong one is none.
_TIGHTNESS = 100.0  # how much a beat that is out of step costs, beside a strong onset's gain
_REACH = 4  # steps, within which two peaks are one onset


def beat_times(audio: Audio) -> Array:
    """The seconds from the start of a sound at which its beats fall."""
    flux = _spectral_flux(audio)
    nearby = sliding_window_view(np.pad(flux, _REACH), 2 * _REACH + 1)
    peaks = np.flatnonzero((nearby.argmax(axis=1) == _REACH) & (flux > 0))
    if not len(peaks):
        return np.empty(0)
    strong = np.sort(flux[peaks])[-max(int(audio.duration / _LONGEST_BEAT / 2), 1)]
    onsets = peaks[flux[peaks] >= _FAINT * strong]
    if audio.duration > _LONGEST_BEAT and not _are_lone_hits(onsets, flux):
        beats = _tracked(flux / flux.std(), _period(flux))
        # The pulse runs on through a break, but not before the first onset or after the last.
        onsets = beats[(beats >= onsets[0] - _REACH) & (beats <= onsets[-1] + _REACH)]
    return np.array([_attack(audio, step / _STEPS) for step in onsets.tolist()])


def _are_lone_hits(onsets: Indices, flux: Array) -> bool:
    """Whether no onset only divides a beat, as one does that is very soon, or soon and weaker."""
    gaps, strengths = np.diff(onsets) / _STEPS, flux[onsets]
    if not len(gaps):
        return True
    alike = strengths.min() > strengths.max() / 2
    return bool(gaps.min() >= _SHORTEST_BEAT and (alike or np.median(gaps) >= _QUICK_BEAT))


def _spectral_flux(audio: Audio) -> Array:
    """How much louder the bands have become at each step, less the local average of that."""
    count, taper = len(audio.samples) // _HOP + 1, np.hanning(_WINDOW)
    levels = []
    for first in range(0, count, _STEPS_AT_ONCE):
        report_progress(first / count)
        start = first * _HOP - _WINDOW // 2
        length = (min(_STEPS_AT_ONCE, count - first) - 1) * _HOP + _WINDOW
        mono = audio.samples[max(start, 0) : start + length].mean(axis=1) / FULL_SCALE
        mono = np.pad(mono, (max(-start, 0), length - len(mono) - max(-start, 0)))
        power = np.abs(np.fft.rfft(sliding_window_view(mono, _WINDOW)[::_HOP] * taper)) ** 2
        # The fourth root of power is about how loudness is heard.
        levels.append(np.add.reduceat(power, _BAND_STARTS, axis=1) ** 0.25)
    bands = np.vstack(levels)
    # What lies before the file is taken to be its background, so that a hiss has no onset.
    flux = np.diff(bands, axis=0, prepend=np.median(bands, axis=0)[None]).clip(0).sum(axis=1)
    # A tone that is cut off splashes into every band too, but the power then falls away.
    total = np.pad((bands**4).sum(axis=1), (2, 1))
    flux *= total[3:] > total[:-3] / 2
    usual = np.median(sliding_window_view(np.pad(flux, _STEPS // 4), _STEPS // 2 + 1), 1)
    return (flux - 2 * usual).clip(0)


def _period(flux: Array) -> int:
    """The steps in a beat: the likeliest lag, with a preference for those near the usual one."""
    # Blurred, a period that lies between two steps loses nothing to its multiples.
    blurred = np.convolve(flux - flux.mean(), np.hanning(7), "same")
    lags = np.arange(int(_SHORTEST_BEAT * _STEPS), int(_LONGEST_BEAT * _STEPS))
    likeness = np.array([blurred[lag:] @ blurred[:-lag] for lag in lags])
    return int(
        lags[(likeness * np.exp(-(np.log2(lags / (_USUAL_BEAT * _STEPS)) ** 2) / 2)).argmax()]
    )


def _tracked(flux: Array, period: int) -> Indices:
    """The steps of the chain of beats that has the strongest onsets and the most even gaps."""
    gaps = np.arange(period // 2, 2 * period + 1)
    costs, room = _TIGHTNESS * np.log(gaps / period) ** 2, gaps[-1]
    scores, earlier = np.pad(flux, (room, 0)), np.zeros(room + len(flux), np.intp)
    # No beat can follow another within the least gap, so that many steps are done at once.
    for first in range(room, len(scores), gaps[0]):
        steps = np.arange(first, min(first + gaps[0], len(scores)))
        choices = scores[steps[:, None] - gaps] - costs
        scores[steps] += choices.max(axis=1)
        earlier[steps] = steps - gaps[choices.argmax(axis=1)]
    beats = [len(scores) - period + int(scores[-period:].argmax())]
    while earlier[beats[-1]] >= room:
        beats.append(earlier[beats[-1]])
    return np.array(beats[::-1]) - room


def _attack(audio: Audio, time: float) -> float:
    """The millisecond near a time at which the sound swells most, as a step is too coarse."""
    memory = 10  # milliseconds, which is about a cycle of a bass drum
    edges = round(time * 1000) + np.arange(-20 - memory, 21)
    peaks = audio.peaks((edges + 0.5) / 1000)
    swells = peaks[memory:] - sliding_window_view(peaks[:-1], memory).max(axis=1)
    return max(float(edges[memory + (swells >= swells.max() / 2).argmax()]) / 1000, 0.0)
