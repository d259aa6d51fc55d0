"""One story, one vote: how a batch of articles changes the ledger.

The ledger has an entry for each article (the rank of its winning version, and the stories that
it claims) and one for each story (the claims on it). The first claim in a fixed order holds the
story's vote. The counts therefore depend on the set of articles alone, never on their order.
"""

import json
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from typing import NamedTuple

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


class _Entry(NamedTuple):
    rank: str
    stories: Sequence[str]


def plan_votes(articles: Sequence[ClassifiedArticle], lookup: Lookup) -> Change:
    """What these articles change, given what the ledger holds. Known versions change nothing."""
    known = {
        key.removeprefix("a:"): _Entry(*json.loads(entry))
        for key, entry in lookup({f"a:{article.id}" for article in articles}).items()
    }
    won = winners(articles, {key: entry.rank for key, entry in known.items()})
    claims = {key: _claims_of(article) for key, (_, article) in won.items()}
    given_up = {key: known[key].stories for key in won if key in known}
    touched = {story for stories in (*claims.values(), *given_up.values()) for story in stories}
    stored = lookup(touched)
    stories = {story: _read_claims(stored.get(story, "[]")) for story in touched}

    counts: Counter[Cell] = Counter()
    counts.subtract(cell for held in stories.values() for cell in _cells(held))
    entries: dict[str, str | None] = {}
    for key, (its_rank, _) in won.items():
        for story in given_up.get(key, ()):
            stories[story].pop(key, None)
        for story, claim in claims[key].items():
            stories[story][key] = claim
        entries[f"a:{key}"] = _dumps(_Entry(its_rank, list(claims[key])))
    counts.update(cell for held in stories.values() for cell in _cells(held))
    for story, held in stories.items():
        entries[story] = _dumps(sorted(held.values())) if held else None
    return Change(entries, Counter({cell: step for cell, step in counts.items() if step}))


def story_holders(articles: Iterable[ClassifiedArticle], lookup: Lookup) -> dict[str, str]:
    """For each of these articles' stories, the id of the article that speaks for it."""
    stored = lookup({f"s:{article.story}" for article in articles})
    return {
        story.removeprefix("s:"): min(_read_claims(entry).values()).article_id
        for story, entry in stored.items()
    }


def _claims_of(article: ClassifiedArticle) -> dict[str, _Claim]:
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
        )
    return claims


def _cells(claims: Mapping[str, _Claim]) -> list[Cell]:
    holder = min(claims.values(), default=None)
    if holder is None or not holder.votes:
        return []
    story = Cell(date.fromisoformat(holder.day), holder.outlet, "", holder.kind, "")
    return [story, *(story._replace(sector=code, timing=holder.timing) for code in holder.sectors)]


def _read_claims(entry: str) -> dict[str, _Claim]:
    claims = (_Claim(*fields) for fields in json.loads(entry))
    return {claim.article_id: claim for claim in claims}


_dumps = json.JSONEncoder(separators=(",", ":")).encode
