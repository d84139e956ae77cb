from dataclasses import replace

import pytest

from weldline.model import Spline

# Scale and offset in space, then in time.
PLACINGS = {
    "as it is": (1, 0, 1, 0),
    "tiny": (1e-4, 0, 1, 0),
    "huge": (1e4, 0, 1, 0),
    "far away": (1, 5e6, 1, 0),
    "quick": (1, 0, 1e-3, 0),
    "slow": (1, 0, 1e4, 0),
    "a day later": (1, 0, 1, 86400),
    "at a clock time": (1, 0, 1, 1.7e9),
}


@pytest.fixture(params=PLACINGS)
def placed(request):
    """The same motion in other units, or elsewhere in space or time."""
    size, offset, stretch, delay = PLACINGS[request.param]

    def place(track):
        scale, changes = 1, {}
        if isinstance(track, Spline):
            scale = size
            changes = {"values": track.values * size + offset, "inner": track.inner * size}
        times, velocities = track.times * stretch + delay, track.velocities * scale / stretch
        accelerations = track.accelerations * scale / stretch**2
        return replace(
            track, times=times, velocities=velocities, accelerations=accelerations, **changes
        )

    return place
