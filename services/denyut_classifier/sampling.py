"""Drawing a sample in which every sector has a like share."""

import random
from collections.abc import Callable, Iterable
from typing import TypeVar

T = TypeVar("T")


def balanced_sample(
    items: Iterable[T], group_of: Callable[[T], str], size: int, seed: int
) -> list[T]:
    """Groups take turns, so what a thin one lacks is shared among the rest. Comes shuffled."""
    chance = random.Random(seed)
    groups: dict[str, list[tuple[float, T]]] = {}
    for item in items:
        members = groups.setdefault(group_of(item), [])
        members.append((chance.random(), item))
        if len(members) > 2 * size:  # So that a large archive is never all in memory.
            members[:] = sorted(members, key=_lot)[:size]
    turns = [
        ((turn, lot), item)
        for members in groups.values()
        for turn, (lot, item) in enumerate(sorted(members, key=_lot))
    ]
    drawn = [item for _, item in sorted(turns, key=lambda pair: pair[0])[:size]]
    chance.shuffle(drawn)
    return drawn


def _lot(member: tuple[float, object]) -> float:
    return member[0]
