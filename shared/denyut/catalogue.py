"""What the archive knows of each article beyond the model's word: tags, copies and corrections."""

from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import Any, NamedTuple

from denyut.corrections import corrected, time_in, verdict_in
from denyut.messages import MOVING, ClassifiedArticle
from denyut.periods import period_of, quarter_of
from denyut.region_tags import RegionTagger
from denyut.votes import Standing

# Below this chance of a wrong or missed vote, an article is not worth a person's review.
_LEAST_DOUBT = 0.1


class Entry(NamedTuple):
    article: ClassifiedArticle
    """As corrected. Its `scores` and `model` stay the model's."""
    regions: tuple[str, ...]
    period: str | None
    quarter: str | None
    copy_of: str | None
    """If it is a copy, the id of the article that speaks for it."""
    is_corrected: bool
    corrected_at: datetime | None
    """When it was last corrected, or had that undone."""

    @classmethod
    def of(cls, article: ClassifiedArticle, listed: Mapping[str, Any]) -> "Entry":
        stamp = listed["correction"]
        return cls(
            corrected(article, stamp),
            tuple(listed["regions"].split()),
            listed["period"],
            listed["quarter"],
            listed["copy_of"],
            verdict_in(stamp) is not None,
            time_in(stamp),
        )

    def narrowest_regions(self) -> list[str]:
        """Without a province, where a part of it is tagged."""
        parted = {code[:2] for code in self.regions if len(code) > 2}
        return [code for code in self.regions if code not in parted]


def tags_of(article: ClassifiedArticle, tagger: RegionTagger) -> dict[str, Any]:
    period = period_of(article)
    return {"regions": list(tagger.tag(article)), "period": period and str(period)}


def listing(
    article: ClassifiedArticle, standing: Standing | None, tagger: RegionTagger
) -> dict[str, Any]:
    """An article's row in the catalogue, but for its number."""
    copy_of, stamp = place_in_story(article.id, bool(article.set_aside), standing)
    shown, day, period = corrected(article, stamp), article.day, period_of(article)
    return {
        "id": article.id,
        "story": article.story,
        "day": day and str(day),
        "published_s": article.published_at and int(article.published_at.timestamp()),
        "outlet": article.outlet,
        "kind": shown.kind,
        "sectors": _spaced(shown.sectors),
        "subsectors": _spaced(shown.subsectors),
        "timing": shown.timing,
        "basis": shown.basis,
        **dict.fromkeys(("regions", "own_regions"), _spaced(tagger.tag(article))),
        "period": period and str(period),
        "quarter": day and str(quarter_of(day, period)),
        "doubt": _doubt(article) if shown is article else 0,
        "is_set_aside": bool(article.set_aside),
        "copy_of": copy_of,
        "correction": stamp,
    }


def place_in_story(
    article_id: str, is_set_aside: bool, standing: Standing | None
) -> tuple[str | None, str]:
    """What the article is a copy of, and the correction that holds for it."""
    if is_set_aside or standing is None:
        return None, ""
    return None if standing.holder == article_id else standing.holder, standing.correction


def shared_regions(of_copies: Iterable[str]) -> str:
    """A story has every copy's regions, or a national copy could take it from its province."""
    return _spaced(sorted({code for regions in of_copies for code in regions.split()}))


def _doubt(article: ClassifiedArticle) -> float:
    """A toss-up between neutral and off-topic is no doubt, since neither votes."""
    moves = sum(article.scores.get(kind, 0) for kind in MOVING)
    doubt = 1 - article.scores.get(article.kind, 0) if article.kind in MOVING else moves
    return round(doubt, 4) if doubt >= _LEAST_DOUBT else 0


def _spaced(codes: Iterable[str]) -> str:
    return f" {' '.join(codes)} "
