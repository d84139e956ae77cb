"""MP4 files of H.264, through PyAV."""

from collections.abc import Callable, Iterable
from fractions import Fraction
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from ...model import WeldlineError
from ...model.arrays import Array
from ...model.audio.decoding import RATE, Samples
from ...render.gl.offscreen import Pixels
from ...render.shot import Size

# The samples at some seconds from the start of the video.
SoundSource = Callable[[Array], Samples]
MISSING = (
    'MP4 needs the video extra. Run `pip install ".[video]"` in Weldline\'s folder, '
    "or `pip install av`."
)
_BT709, _LIMITED_RANGE = 1, 1  # FFmpeg's codes for a colour space and a range


def can_write_video() -> bool:
    """Whether PyAV is installed."""
    return find_spec("av") is not None


def is_odd(size: Size) -> bool:
    """Whether either side has an odd number of pixels."""
    return bool(size[0] % 2 or size[1] % 2)


def write_video(
    path: Path, frames: Iterable[Pixels], fps: float, size: Size, sound: SoundSource | None = None
) -> None:
    """Encode RGB frames as an MP4 file, with a sound that lasts just as long."""
    import av

    # The usual layout shares colour between pairs of pixels, so it cannot have an odd side.
    layout = "yuv444p" if is_odd(size) else "yuv420p"
    rate = Fraction(fps).limit_denominator(1001)
    try:
        with av.open(str(path), "w", "mp4", options={"movflags": "+faststart"}) as container:
            # A rate factor of 17 is about where the eye stops seeing any loss.
            stream = container.add_stream("h264", rate, {"crf": "17", "preset": "faster"})
            codec = stream.codec_context
            codec.width, codec.height, codec.pix_fmt = *size, layout
            # Left unsaid, players guess the colour space from the size.
            codec.colorspace = codec.color_primaries = codec.color_trc = _BT709
            codec.color_range = _LIMITED_RANGE
            track = container.add_stream("aac", RATE, layout="stereo") if sound else None
            for count, pixels in enumerate(frames):
                first, end = (round(each * RATE / rate) for each in (count, count + 1))
                if sound and track and end > first:
                    container.mux(track.encode(_audio_frame(sound, first, end)))
                frame = av.VideoFrame.from_ndarray(pixels, "rgb24").reformat(
                    format=layout, dst_colorspace="ITU709", dst_color_range=_LIMITED_RANGE
                )
                container.mux(stream.encode(frame))
            container.mux(stream.encode(None))
            container.mux(track.encode(None) if track else [])
    except av.FFmpegError as error:
        raise WeldlineError(f"the video cannot be written: {error.strerror}") from error


def _audio_frame(sound: SoundSource, first: int, end: int) -> Any:
    """The samples from `first` up to `end`, for the encoder."""
    import av

    samples = sound(np.arange(first, end) / RATE).reshape(1, -1)
    frame = av.AudioFrame.from_ndarray(samples, "s16", "stereo")
    frame.sample_rate, frame.pts = RATE, first
    return frame
