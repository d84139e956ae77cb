"""A role for each column of one object, going by their names."""

from collections.abc import Sequence
from dataclasses import replace

from .geographic import geographic_columns
from .headings import Heading, Match, heading
from .roles import ANGLES, POSITION, QUATERNION

# North, east, down and east, north, up: the two right-handed frames of navigation.
_COMPASS_FRAMES = {("north", "east", "down"): "-z", ("east", "north", "up"): "+z"}


def roles_named(names: Sequence[str]) -> tuple[str, ...]:
    """The role of each name, or "". Equal rivals all keep theirs, so that the user is asked."""
    headings = _in_context(names)
    for group in (POSITION, QUATERNION, ANGLES):
        headings = _best_vector(headings, group)
    present = {each.role for each in headings}
    spare = {"other", "w", *(ANGLES if "qx" in present else ())}
    if "t" in present:
        spare.add("frame")
    best: dict[str, Match] = {}
    for each in headings:
        best[each.role] = min(best.get(each.role, each.match), each.match)
    roles = [
        "" if each.role in spare or each.match > best[each.role] else each.role for each in headings
    ]
    # Nanoseconds count only along with their own seconds.
    stems = {each.stem for role, each in zip(roles, headings, strict=True) if role == "t"}
    return tuple(
        "" if role == "nanosec" and each.stem not in stems else role
        for role, each in zip(roles, headings, strict=True)
    )


def compass_frame(names: Sequence[str]) -> tuple[dict[int, str], str]:
    """The axis of each column named for a direction, such as "north", and which way is up."""
    directions = [
        "".join(each.stem - {"pos", "position", "local"}) if each.role in ("", *POSITION) else ""
        for each in map(heading, names)
    ]
    for frame, up in _COMPASS_FRAMES.items():
        if set(frame) <= set(directions):
            return dict(zip(map(directions.index, frame), POSITION, strict=True)), up
    return {}, ""


def _in_context(names: Sequence[str]) -> list[Heading]:
    """The headings, with the roles that only their neighbours reveal."""
    headings = [heading(name) for name in names]
    roles = [each.role for each in headings]
    bare = [len(each.words) == 1 and each.words[0] == each.role for each in headings]
    placed = any(role in POSITION and not alone for role, alone in zip(roles, bare, strict=True))
    has_rw, lone_w, has_qx = "rw" in roles, "w" in roles and "qw" not in roles, "qx" in roles
    seconds = {h.words: n for n, h in enumerate(headings) if h.unit == "s" and h.role in ("", "t")}
    for place, each in enumerate(headings):
        if has_rw and each.role in (*ANGLES, "rw") and not each.aircraft:
            roles[place] = "q" + each.role[1]
        # Beside tx, ty and tz, a plain x, y, z and w are the quaternion.
        elif lone_w and bare[place] and each.role in ("xyzw" if placed else "w" if has_qx else ""):
            roles[place] = "q" + each.role
        # As in stamp.sec and stamp.nanosec, but not time_s and time_ns, which may each be whole.
        elif each.unit in ("ns", "us") and "sec" in names[place].lower() and each.words in seconds:
            roles[seconds[each.words]], roles[place] = "t", "nanosec"
    if not set(POSITION) & set(roles):
        for place, axis in compass_frame(names)[0].items():
            roles[place], headings[place] = axis, Heading()
    if not {"x", "y"} <= set(roles) and (places := geographic_columns(names)):
        roles = ["" if role in POSITION else role for role in roles]
        for place, role in places.items():
            roles[place], headings[place] = role, Heading()
    return [replace(each, role=role) for each, role in zip(headings, roles, strict=True)]


def _best_vector(headings: list[Heading], group: tuple[str, ...]) -> list[Heading]:
    """Drop the worse of rival vectors whole, so that x and y never meet another vector's z."""
    vectors: dict[frozenset[str], list[Heading]] = {}
    for each in headings:
        if each.role in group:
            vectors.setdefault(each.stem, []).append(each)
    whole = {stem for stem, parts in vectors.items() if {p.role for p in parts} == set(group)}

    def rank(stem: frozenset[str]) -> tuple[bool, Match, bool]:
        worst = max(part.match for part in vectors[stem])
        return stem not in whole or worst > Match.KNOWN, worst, stem not in whole

    best = min(vectors, key=rank, default=frozenset())
    beaten = {stem for stem in vectors if rank(stem) > rank(best) and {stem, best} & whole}
    return [Heading() if each.role in group and each.stem in beaten else each for each in headings]
