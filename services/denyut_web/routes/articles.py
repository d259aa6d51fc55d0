"""The evidence, and correcting it."""

import time
from collections.abc import Sequence
from datetime import date, datetime, timedelta
from typing import Annotated, Self

from fastapi import APIRouter, HTTPException, Query, Response
from pydantic import BaseModel, Field

from denyut.archive import Archive
from denyut.catalogue import Entry
from denyut.clock import Clock
from denyut.corrections import Correction, Verdict
from denyut.messages import Basis, Kind, Timing
from denyut.outlets import web_address
from denyut.sector_names import SECTOR_NAMES
from denyut.selection import Selection
from denyut_web.pipeline import Pipeline
from denyut_web.routes.parameters import (
    Day,
    QuarterName,
    TheArchive,
    ThePipeline,
    TheRegion,
    parse_quarter,
)

router = APIRouter(tags=["articles"])

ArticleId = Annotated[str, Query(alias="id", min_length=1, max_length=5000)]

_WAIT_FOR_ARCHIVER_S = 5


class Article(BaseModel):
    id: str
    day: date | None
    published_at: datetime | None
    outlet: str
    url: str | None
    title: str
    evidence: str = Field(description="The key sentence")
    kind: Kind
    sectors: Sequence[str]
    subsectors: Sequence[str]
    timing: Timing | None
    basis: Basis | None
    confidence: float | None = Field(description="The model's, in the kind; null once corrected")
    regions: Sequence[str] = Field(description="BPS codes")
    period: str | None = Field(description="The period that it is about, where it says")
    quarter: str | None = Field(description="The quarter whose workbook it belongs in")
    is_corrected: bool
    copy_of: str | None = Field(description="The article that votes in its place")
    set_aside: str | None
    model: str

    @classmethod
    def of(cls, entry: Entry) -> Self:
        article = entry.article
        return cls.model_validate(
            vars(article)
            | entry._asdict()
            | {
                "day": article.day,
                "url": web_address(article.url or "") or None,
                "confidence": None if entry.is_corrected else article.scores.get(article.kind),
            }
        )


class WholeArticle(Article):
    text: str


class Page(BaseModel):
    total: int
    articles: Sequence[Article]


@router.get("/articles")
def articles(
    archive: TheArchive,
    region: TheRegion,
    sector: Annotated[str | None, Query(pattern=f"^({'|'.join(SECTOR_NAMES)})$")] = None,
    kind: Annotated[list[Kind] | None, Query(max_length=5)] = None,
    first_day: Annotated[Day | None, Query(alias="from")] = None,
    last_day: Annotated[Day | None, Query(alias="to")] = None,
    quarter: QuarterName | None = None,
    timing: Timing | None = None,
    basis: Basis | None = None,
    search: Annotated[str, Query(max_length=200, description="Words that must all occur")] = "",
    corrected: bool = False,
    doubtful: Annotated[bool, Query(description="The review queue, least certain first")] = False,
    limit: Annotated[int, Query(ge=1, le=200)] = 25,
    offset: Annotated[int, Query(ge=0, le=10**9)] = 0,
) -> Page:
    """The articles that count, newest first: one for each story. `sector` may be a sub-sector."""
    selection = Selection(
        days=(first_day or date.min, last_day or date.max) if first_day or last_day else None,
        quarter=parse_quarter(quarter) if quarter else None,
        kinds=kind or (),
        sector=sector,
        region=region.code if region else None,
        timing=timing,
        basis=basis,
        search=search.strip() or None,
        counted=True,
        corrected=corrected,
        doubtful=doubtful,
    )
    found = list(map(Article.of, archive.select(selection, limit, offset)))
    is_all = not offset and len(found) < limit
    return Page(total=len(found) if is_all else archive.size(selection), articles=found)


@router.get("/article")
def article(archive: TheArchive, article_id: ArticleId) -> WholeArticle:
    return WholeArticle.of(_entry(archive, article_id))


@router.put("/correction", responses={202: {"description": "On Kafka, but not yet archived"}})
def correct(
    archive: TheArchive,
    pipeline: ThePipeline,
    article_id: ArticleId,
    verdict: Verdict,
    response: Response,
) -> Article:
    """Lays your labels over the model's, for the article and every copy of it."""
    return _correct(archive, pipeline, article_id, verdict, response)


@router.delete("/correction", responses={202: {"description": "On Kafka, but not yet archived"}})
def undo(
    archive: TheArchive, pipeline: ThePipeline, article_id: ArticleId, response: Response
) -> Article:
    """Gives the article back to the model."""
    return _correct(archive, pipeline, article_id, None, response)


def _correct(
    archive: Archive, pipeline: Pipeline, article_id: str, verdict: Verdict | None, answer: Response
) -> Article:
    entry, now = _entry(archive, article_id), Clock().now()
    if entry.article.set_aside:
        raise HTTPException(409, f"it is set aside ({entry.article.set_aside}), so cannot count")
    if entry.corrected_at:
        # It must be the later one, even on a clock that has been put back.
        now = max(now, entry.corrected_at + timedelta(microseconds=1))
    # For each copy, so that it still holds for the rest if one is edited into another story.
    copies = {one.article.id for one in archive.select(Selection(story=entry.article.story))}
    pipeline.correct(
        [Correction(article_id=key, made_at=now, verdict=verdict) for key in sorted(copies)]
    )
    deadline = time.monotonic() + _WAIT_FOR_ARCHIVER_S
    while not ((entry := _entry(archive, article_id)).corrected_at and entry.corrected_at >= now):
        if time.monotonic() > deadline:
            answer.status_code = 202
            break
        time.sleep(0.02)
    return Article.of(entry)


def _entry(archive: Archive, article_id: str) -> Entry:
    for entry in archive.select(Selection(article_id=article_id)):
        return entry
    raise HTTPException(404, "no article has that id")
