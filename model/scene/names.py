"""Names that no other object has."""

import re
from collections.abc import Iterable


def unique_names(wanted: Iterable[str], taken: Iterable[str] = ()) -> list[str]:
    """Each name as it is, or numbered if it is in use: Cube, Cube.001, Cube.002."""
    wanted, used = list(wanted), set(taken)
    reserved, counts, names = used | set(wanted), dict[str, int](), []
    for name in wanted:
        stem = re.sub(r"\.\d{3,}$", "", name)
        if name in used:
            while name in reserved:
                counts[stem] = counts.get(stem, 0) + 1
                name = f"{stem}.{counts[stem]:03}"
        used.add(name)
        reserved.add(name)
        names.append(name)
    return names


def listed(names: Iterable[str] | None) -> list[str] | None:
    """Names as a list. A single name stands for itself, not its letters; None stays None."""
    return None if names is None else [names] if isinstance(names, str) else list(names)
