"""Plays the sound track in step with the playhead, which is the master.

The device's thread asks for samples, and reads only the newest `Cue`. So with no device, or a slow
one, the picture plays just the same.
"""

from collections.abc import Callable, Generator
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from PySide6.QtCore import QObject, QTimer, Signal

from ...model import Sound, WeldlineError
from ...model.audio.decoding import RATE, Audio, Samples, load_audio
from .clock import Clock

_PERIOD_MS, _PERIODS = 10, 3
LATENCY = _PERIOD_MS * (_PERIODS - 1) / 1000  # seconds from asking for samples to hearing them
_GRAIN, _FADE = 0.08, 0.002  # seconds of sound for a step of scrubbing, and of fading at its ends
# The device has a clock of its own. Drift from the playhead is averaged over about ten periods, and
# taken up by a change of speed that is too small to hear. Past so many seconds, the sound jumps.
_AVERAGING, _MOST_SLEW, _MOST_DRIFT = 0.1, 0.005, 0.025
_IDLE_MS = 3000  # after which the device is given back


@dataclass(frozen=True)
class Cue:
    """What is to be heard: where the playhead was at one moment, and how it was moving."""

    sound: Sound
    audio: Audio
    time: float
    moment: float  # by the wall clock
    rate: float  # seconds of the scene in each second, or 0 while scrubbing
    lap: tuple[float, float] | None  # the stretch that playback repeats


class Mixer:
    """Turns the newest cue into one block of samples after another. It knows nothing of Qt."""

    def __init__(self) -> None:
        self.cue: Cue | None = None
        self._heard: Cue | None = None
        self._next, self._drift = 0.0, 0.0  # the scene's time of the next sample, and its error

    def block(self, count: int, now: float) -> Samples:
        """The next samples, which the device asks for at a moment of the wall clock."""
        cue, before = self.cue, self._heard
        self._heard = cue
        if cue is None:
            return np.zeros((count, 2), np.int16)
        if before is None or (cue is not before and not (cue.rate and before.rate)):
            # It starts on the playhead itself, so that a beat there is not lost.
            self._next, self._drift = cue.time, 0.0
        rate = self._keep_step(cue, now) if cue.rate else 1.0
        times = self._next + np.arange(count) * rate / RATE
        self._next += count * rate / RATE
        if cue.rate and cue.lap:
            times = cue.lap[0] + (times - cue.lap[0]) % (cue.lap[1] - cue.lap[0])
        samples = cue.audio.at(cue.sound.file_times(times))
        if cue.rate:
            return samples
        gain = (np.minimum(times - cue.time, cue.time + _GRAIN - times) / _FADE).clip(0, 1)
        return (samples * gain[:, None]).astype(np.int16)

    def _keep_step(self, cue: Cue, now: float) -> float:
        """The rate at which to play on, after a jump if the sound is too far off."""
        error = cue.time + (now + LATENCY - cue.moment) * cue.rate - self._next
        if cue.lap:
            period = cue.lap[1] - cue.lap[0]
            error = (error + period / 2) % period - period / 2
        self._drift += _AVERAGING * (error / cue.rate - self._drift)
        if abs(self._drift) > _MOST_DRIFT:
            self._next, self._drift = self._next + error, 0.0
        return cue.rate * (1 + float(np.clip(self._drift, -_MOST_SLEW, _MOST_SLEW)))


class SoundPlayer(QObject):
    """The sound of one window: its samples, and the device that is open while it is heard."""

    BACKENDS: ClassVar[tuple[str, ...]] = ()  # the names of miniaudio's, if it is not to choose
    failed = Signal(str)

    def __init__(self, clock: Clock, sound: Callable[[], Sound | None], parent: QObject) -> None:
        """`sound` gives that of the scene on show."""
        super().__init__(parent)
        self.audio: Audio | None = None  # None also if the file cannot be read
        self.muted = False
        self._clock, self._sound, self._mixer = clock, sound, Mixer()
        self._path: str | None = None
        self._device: Any = None
        self._lacks_device, self._was_playing, self._last_time = False, False, clock.time
        self._idle = QTimer(self, singleShot=True, interval=_IDLE_MS)
        self._idle.timeout.connect(self.close)
        clock.moved.connect(self._follow_playhead)
        clock.state_changed.connect(self._follow_playback)

    def follow_scene(self, reread: bool = False) -> None:
        """Load the scene's sound if it is another file than before, or if asked to."""
        sound = self._sound()
        if (path := sound.path if sound else None) != self._path or reread:
            self._path, self.audio, self._mixer.cue = path, None, None
            try:
                self.audio = None if path is None else load_audio(path)
            except WeldlineError as error:
                self.failed.emit(str(error))

    def set_muted(self, muted: bool) -> None:
        """Keep this window silent, or not. Renders still have the sound."""
        self.muted, self._mixer.cue = muted, None

    def close(self) -> None:
        """Give the device back, until there is something to hear again."""
        self._mixer.cue = None
        if self._device is not None:
            self._device.close()
            self._device = None

    def _follow_playback(self) -> None:
        if self._clock.playing:
            self._cue()
        else:
            self._mixer.cue = None

    def _follow_playhead(self) -> None:
        clock = self._clock
        # The step onto a frame that ends playback is no scrubbing.
        if clock.playing or (clock.time != self._last_time and not self._was_playing):
            self._cue()
        self._was_playing, self._last_time = clock.playing, clock.time

    def _cue(self) -> None:
        clock, sound = self._clock, self._sound()
        if sound and self.audio and not self.muted and self._open():
            lap = clock.range if clock.looping and not clock.bouncing else None
            self._mixer.cue = Cue(sound, self.audio, clock.time, clock.moment, clock.rate, lap)
            self._idle.start()

    def _open(self) -> bool:
        """Open the device, unless that has been done or has failed before."""
        if self._device is None and not self._lacks_device:
            import miniaudio  # Most scenes have no sound.

            next(blocks := _blocks(self._mixer, self._clock.now))
            try:
                device = miniaudio.PlaybackDevice(
                    sample_rate=RATE,
                    buffersize_msec=_PERIOD_MS,
                    callback_periods=_PERIODS,
                    backends=[miniaudio.Backend[name] for name in self.BACKENDS],
                    app_name="Weldline",
                )
                device.start(blocks)
                self._device = device
            except miniaudio.MiniaudioError:
                self._lacks_device = True
                self.failed.emit("there is no sound device, so the scene plays in silence")
        return self._device is not None


def _blocks(mixer: Mixer, now: Callable[[], float]) -> Generator[bytes, int]:
    """Answers each count of samples that the device sends."""
    count = yield b""
    while True:
        count = yield mixer.block(count, now()).tobytes()
