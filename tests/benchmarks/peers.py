"""The optional programs that Weldline is measured against, and how to get each."""

from dataclasses import dataclass
from importlib.util import find_spec

SCIPY = "SciPy"  # Weldline depends on it, so it is always there.


@dataclass(frozen=True)
class Package:
    name: str
    module: str

    def found(self) -> bool:
        if not (found := find_spec(self.module) is not None):
            print(f"\nSkipped {self.name}: `pip install {self.name}`.")
        return found


NUMPY_QUATERNION = Package("numpy-quaternion", "quaternion")
