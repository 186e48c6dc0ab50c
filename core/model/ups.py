"""The up directions that the user has set, for single meshes or for whole folders."""

from collections.abc import Iterator, Mapping

from ..media.mesh.mesh import Direction

# By place: an item's id, a folder's path with a final slash, or `EVERYWHERE`. The narrowest place
# counts, and None there leaves the choice to the program.
Ups = Mapping[str, Direction | None]
EVERYWHERE = ""


def is_folder(place: str) -> bool:
    return place == EVERYWHERE or place.endswith("/")


def holds(place: str, other: str) -> bool:
    """Return whether `other` is `place`, or lies in it."""
    return other.startswith(place) if is_folder(place) else other == place


def places_of(name: str) -> Iterator[str]:
    """Yield the place `name`, and each that holds it, from the narrowest to `EVERYWHERE`."""
    yield name
    while name:
        folder, slash, _ = name.removesuffix("/").rpartition("/")
        name = folder + slash
        yield name


def up_at(ups: Ups, name: str) -> Direction | None:
    if not ups:
        return None
    return next((ups[place] for place in places_of(name) if place in ups), None)


def with_up(ups: Ups, places: list[str], up: Direction | None) -> Ups:
    """Return `ups` with `up` for everything in `places`."""
    chosen = set(places)
    kept = {place: each for place, each in ups.items() if chosen.isdisjoint(places_of(place))}
    return kept | {place: up for place in places if up or up_at(kept, place)}


def followed(ups: Ups, successors: Mapping[str, str]) -> Ups:
    """Return `ups` for items that have the new ids `successors`.

    A moved item keeps its up, unless it had its folder's and has entered another that has one.
    """
    taken = set(successors.values())
    moved = {place: up for place, up in ups.items() if place not in successors.keys() | taken}
    moved |= {successors[place]: up for place, up in ups.items() if place in successors}
    for folder in filter(is_folder, ups):
        renamed = _renamed_folder(folder, successors)
        if renamed and renamed not in ups:
            moved[renamed] = moved.pop(folder)
    for was, now in successors.items():
        has_entered = any(place in moved and not holds(place, was) for place in places_of(now))
        if not has_entered and up_at(moved, now) != up_at(ups, was):
            moved[now] = up_at(ups, was)
    return moved


def _renamed_folder(folder: str, successors: Mapping[str, str]) -> str | None:
    """Return the other folder to which all the items of `folder`, and no others, have moved."""
    inside = {was: now for was, now in successors.items() if holds(folder, was)}
    targets = {now.removesuffix(was.removeprefix(folder)) for was, now in inside.items()}
    if len(targets) != 1:
        return None
    (target,) = targets
    if target == folder or not target.endswith("/"):
        return None
    held = sum(holds(target, now) for now in successors.values())
    return target if held == len(inside) else None
