"""One story, one vote: how a batch of articles changes the ledger.

The ledger has an entry for each article (the rank of its winning version, and the stories that
it claims) and one for each story (the claims on it). The first claim in a fixed order holds the
story's vote. The counts therefore depend on the set of articles alone, never on their order.
A correction is kept in its article's entry and claim, and the latest in a story decides its vote.
A full article that silences a bare headline takes over that headline's correction.
"""

import json
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from typing import NamedTuple

from denyut.corrections import Correction, verdict_in
from denyut.identity import headline_key, winners
from denyut.messages import MOVING, ClassifiedArticle
from denyut.stores import Cell, Change, Lookup


class _Claim(NamedTuple):
    """Claims sort by their fields, and the least holds the story."""

    votes: bool
    published_at_s: int
    article_id: str
    day: str = ""
    outlet: str = ""
    kind: str = ""
    timing: str = ""
    sectors: Sequence[str] = ()
    correction: str = ""


class _Entry(NamedTuple):
    rank: str = ""
    stories: Sequence[str] = ()
    correction: str = ""


_Stories = dict[str, dict[str, _Claim]]
"""By story, the claims on it by article."""


class Standing(NamedTuple):
    holder: str
    """The id of the article that speaks for the story."""
    correction: str


def plan_votes(articles: Sequence[ClassifiedArticle], lookup: Lookup) -> Change:
    """What these articles change, given what the ledger holds. Known versions change nothing."""
    known = _entries((article.id for article in articles), lookup)
    won = winners(articles, {key: entry.rank for key, entry in known.items()})
    claims = {key: _claims_of(article, known[key].correction) for key, (_, article) in won.items()}
    touched = {story for key in won for story in (*claims[key], *known[key].stories)}
    before = _stories(touched, lookup)
    after = {story: dict(held) for story, held in before.items()}
    for key in won:
        for story in known[key].stories:
            after[story].pop(key, None)
        for story, claim in claims[key].items():
            after[story][key] = claim
    entries = {
        key: _Entry(its_rank, list(claims[key]), known[key].correction)
        for key, (its_rank, _) in won.items()
    }
    _hand_down(entries, before, after, lookup)
    return _change(entries, before, after)


def plan_corrections(corrections: Sequence[Correction], lookup: Lookup) -> Change:
    """A correction may come before its article, and then waits for it."""
    known = _entries((one.article_id for one in corrections), lookup)
    entries = {
        key: known[key]._replace(correction=stamp)
        for stamp, key in sorted((one.stamp(), one.article_id) for one in corrections)
        if stamp > known[key].correction
    }
    before = _stories({story for entry in entries.values() for story in entry.stories}, lookup)
    after = {story: dict(held) for story, held in before.items()}
    for key, entry in entries.items():
        for story in entry.stories:
            if (claim := after[story][key]).votes:
                after[story][key] = claim._replace(correction=entry.correction)
    _hand_down(entries, before, after, lookup)
    return _change(entries, before, after)


def _hand_down(
    entries: Mapping[str, _Entry], before: _Stories, after: _Stories, lookup: Lookup
) -> None:
    """Gives each headline's correction to the articles that silence it, adding their stories."""
    heirs = {
        key: _latest_correction(held)
        for story, held in after.items()
        if _latest_correction(held) or _latest_correction(before[story])
        for key, claim in held.items()
        if not claim.votes
    }
    if not heirs:
        return
    known = {**_entries(heirs, lookup), **entries}
    more = _stories({story for key in heirs for story in known[key].stories} - after.keys(), lookup)
    before |= more
    after |= {story: dict(held) for story, held in more.items()}
    for key, stamp in heirs.items():
        for story in known[key].stories:
            if (claim := after[story][key]).votes:
                after[story][key] = claim._replace(correction=max(stamp, known[key].correction))


def standings(stories: Iterable[str], lookup: Lookup) -> dict[str, Standing]:
    """For each of these stories that any article claims."""
    return {
        story.removeprefix("s:"): Standing(min(held.values()).article_id, _latest_correction(held))
        for story, held in _stories({f"s:{story}" for story in stories}, lookup).items()
        if held
    }


def stories_in(change: Change) -> list[str]:
    return [key.removeprefix("s:") for key in change.entries if key.startswith("s:")]


def _entries(article_ids: Iterable[str], lookup: Lookup) -> dict[str, _Entry]:
    keys = {f"a:{key}": key for key in article_ids}
    stored = {keys[key]: _Entry(*json.loads(entry)) for key, entry in lookup(keys).items()}
    return dict.fromkeys(keys.values(), _Entry()) | stored


def _stories(keys: set[str], lookup: Lookup) -> _Stories:
    stored = lookup(keys)
    return {key: _read_claims(stored[key]) if key in stored else {} for key in keys}


def _change(articles: Mapping[str, _Entry], before: _Stories, after: _Stories) -> Change:
    counts = Counter(cell for held in after.values() for cell in _cells(held))
    counts.subtract(cell for held in before.values() for cell in _cells(held))
    entries: dict[str, str | None] = {f"a:{key}": _dumps(one) for key, one in articles.items()}
    for story, held in after.items():
        entries[story] = _dumps(sorted(held.values())) if held else None
    return Change(entries, Counter({cell: step for cell, step in counts.items() if step}))


def _claims_of(article: ClassifiedArticle, correction: str) -> dict[str, _Claim]:
    if article.published_at is None:
        return {}
    moment = int(article.published_at.timestamp())
    claims = {}
    headline = headline_key(article.day, article.title or article.text)
    if article.title and headline != article.story:
        # A full article silences its own bare headline, which a file without links would
        # otherwise add as a second vote.
        claims[f"s:{headline}"] = _Claim(False, moment, article.id)
    if not article.set_aside:
        claims[f"s:{article.story}"] = _Claim(
            True,
            moment,
            article.id,
            str(article.day),
            article.outlet,
            article.kind,
            article.timing or "actual",
            article.sectors if article.kind in MOVING else (),
            correction,
        )
    return claims


def _cells(claims: Mapping[str, _Claim]) -> list[Cell]:
    holder = min(claims.values(), default=None)
    if holder is None or not holder.votes:
        return []
    kind, timing, sectors = holder.kind, holder.timing, holder.sectors
    if verdict := verdict_in(_latest_correction(claims)):
        kind, timing = verdict.kind, verdict.timing
        sectors = verdict.labels()["sectors"] if kind in MOVING else ()
    story = Cell(date.fromisoformat(holder.day), holder.outlet, "", kind, "")
    return [story, *(story._replace(sector=code, timing=timing) for code in sectors)]


def _latest_correction(claims: Mapping[str, _Claim]) -> str:
    return max((claim.correction for claim in claims.values()), default="")


def _read_claims(entry: str) -> dict[str, _Claim]:
    claims = (_Claim(*fields) for fields in json.loads(entry))
    return {claim.article_id: claim for claim in claims}


_dumps = json.JSONEncoder(separators=(",", ":")).encode
