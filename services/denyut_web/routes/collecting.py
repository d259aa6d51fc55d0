"""Getting news in: sources, a province's set-up, uploads and pasted articles."""

import asyncio
import re
import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, HTTPException, Query, Request
from pydantic import BaseModel, ConfigDict, Field

from denyut.clock import Clock, start_of
from denyut.dates import DateOrder
from denyut.errors import InputError
from denyut.messages import PASTED, RawArticle
from denyut.outlets import web_address
from denyut.regions import REGIONS, find_region
from denyut.selection import Selection
from denyut_web.pipeline import Job, SourceState
from denyut_web.routes.parameters import (
    Day,
    QuarterName,
    RegionName,
    TheArchive,
    ThePipeline,
    parse_quarter,
)

router = APIRouter(tags=["collecting"])

_ANY_BYTES = {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}


class Address(BaseModel):
    address: str = Field(min_length=1, max_length=2000, description="A public site, or its feed")


class SetUp(BaseModel):
    province: RegionName
    quarter: QuarterName


class Pasted(BaseModel):
    model_config = ConfigDict(str_strip_whitespace=True)

    title: str = Field(default="", max_length=1000)
    text: str = Field(default="", max_length=200_000)
    day: Day = Field(description="The day of publication")
    outlet: str = Field(default="", max_length=200)
    province: RegionName = Field(default="", description="Its region, unless it names another")
    url: str = Field(default="", max_length=2000, description="Kept as its link; never fetched")


class Added(BaseModel):
    id: str


@router.get("/sources")
def sources(pipeline: ThePipeline) -> Sequence[SourceState]:
    return pipeline.sources()


@router.post("/sources", status_code=201)
async def add_source(pipeline: ThePipeline, outlet: Address) -> Added:
    """Finds the outlet's feed and follows it. An address on a private network is refused."""
    return Added(id=await pipeline.add_source(outlet.address))


@router.delete("/sources/{name}", status_code=204)
def remove_source(pipeline: ThePipeline, name: str) -> None:
    """Its articles stay."""
    if not pipeline.remove_source(name):
        raise HTTPException(404, "no source of that name was added here")


@router.post("/set-up", status_code=202)
def set_up(pipeline: ThePipeline, wanted: SetUp) -> Job:
    """Adds the province's outlets, and fetches the quarter from those that have a date index."""
    quarter = parse_quarter(wanted.quarter)
    if quarter.first_day > Clock().today():
        raise InputError(f"{quarter} has not begun")
    return pipeline.set_up(REGIONS[find_region(wanted.province).province], quarter)


@router.post("/articles", status_code=201)
def add_article(archive: TheArchive, pipeline: ThePipeline, pasted: Pasted) -> Added:
    """Pasting a text again replaces it, which mends a mistyped date."""
    if not (pasted.title or pasted.text):
        raise InputError("give the article's title or its text")
    if pasted.url and not web_address(pasted.url):
        raise InputError("the link must be an http or https address")
    region, now = archive.region(pasted.province), Clock().now()
    article = RawArticle(
        **pasted.model_dump(exclude={"day", "province"}),
        source=PASTED,
        channel=REGIONS[region.province].name if region else "",
        published_at=start_of(pasted.day),
        edited_at=now,
        received_at=now,
    )
    cleaned = pipeline.clean(article)
    if cleaned.set_aside:
        raise InputError(f"it cannot count: {cleaned.set_aside}")
    for stored, *_ in archive.select(Selection(article_id=cleaned.id)):
        is_same = stored.story == cleaned.story or (stored.title and stored.title == cleaned.title)
        if pasted.url and not is_same:
            other = stored.title or stored.evidence[:80]
            raise HTTPException(409, f"that link is another article's: {other}")
    pipeline.add_article(article)
    return Added(id=cleaned.id)


@router.post(
    "/uploads",
    status_code=202,
    openapi_extra={"requestBody": {"required": True, "content": _ANY_BYTES}},
)
async def upload(
    request: Request,
    pipeline: ThePipeline,
    name: Annotated[str, Query(max_length=255, description="The file's name, with its ending")],
    date_order: Annotated[DateOrder | None, Query(description="If the file does not show")] = None,
) -> Job:
    """Takes the body as a file of news, as `denyut ingest` would."""
    folder = Path(tempfile.mkdtemp(prefix="denyut-upload-"))
    path = folder / (re.sub(r"[^A-Za-z0-9._ -]", "_", name)[-100:].strip(". ") or "upload")
    try:
        with path.open("wb") as file:
            async for piece in request.stream():
                await asyncio.to_thread(file.write, piece)
        return pipeline.ingest(path, date_order)
    except BaseException:
        shutil.rmtree(folder)
        raise


@router.get("/jobs")
def jobs(pipeline: ThePipeline) -> Sequence[Job]:
    """The latest uploads and backfills, newest first."""
    return pipeline.jobs()
