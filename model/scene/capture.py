"""What marks the cameras and the points that a scan was made from."""

from dataclasses import dataclass

from ..arrays import vector
from ..errors import check_types


@dataclass(frozen=True)
class Capture:
    """Says that an object came from a scan's reconstruction, so its keys are in the scan's axes."""

    reference: bool = (
        False  # It only shows where the photographs were taken, and is never the shot.
    )
    checksum: int = 0  # of its path as it was read, to tell whether it has been made into a shot
    trained: bool = False  # It is in the space of nerfstudio's model, not in that of its input.
    # The 3 by 4 matrix, by rows, that transforms.json says it has applied to the original poses.
    applied_transform: tuple[float, ...] | None = None

    def __post_init__(self) -> None:
        check_types(self, "a capture", reference=bool, checksum=int, trained=bool)
        if self.applied_transform is not None:
            numbers = vector(self.applied_transform, 12, "the applied transform")
            object.__setattr__(self, "applied_transform", tuple(numbers.tolist()))
