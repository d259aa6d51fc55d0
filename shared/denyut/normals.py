"""A sector's normal balance. News is mostly good, so a signal is judged against this, not zero."""

import json
from collections import Counter
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from typing import NamedTuple

# An outlet's own habit takes over from the sector's once it has about this many votes.
_OUTLET_PRIOR_VOTES = 30


class Group(NamedTuple):
    """Votes that share a normal. Outlets differ in tone, and plans are rosier than results."""

    sector: str
    timing: str
    outlet: str


Votes = Counter[tuple[Group, str]]
"""Votes by group and direction."""


class Normals:
    def __init__(self, past: Votes) -> None:
        """`past` is the user's own history, which adds to the measured votes that ship."""
        self._votes = past + _shipped()
        self._pooled: Counter[tuple[str, str, str]] = Counter()
        for (group, kind), count in self._votes.items():
            self._pooled[group.sector, group.timing, kind] += count

    def balance(self, mix: Mapping[Group, int]) -> float:
        """The balance that these votes would have if each group kept to its habit."""
        return sum(self._of(group) * count for group, count in mix.items()) / sum(mix.values())

    def _of(self, group: Group) -> float:
        up, down = (self._pooled[group.sector, group.timing, kind] for kind in ("up", "down"))
        pooled = (up - down) / (up + down + 2)
        up, down = self._votes[group, "up"], self._votes[group, "down"]
        return (up - down + _OUTLET_PRIOR_VOTES * pooled) / (up + down + _OUTLET_PRIOR_VOTES)


@cache
def _shipped() -> Votes:
    votes: Votes = Counter()
    for key, (up, down) in json.loads((files("denyut") / "normals.json").read_bytes()).items():
        group = Group(*key.split())
        votes[group, "up"], votes[group, "down"] = up, down
    return votes
