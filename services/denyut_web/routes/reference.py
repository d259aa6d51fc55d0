"""What there is to choose from: the days stored, sectors, regions and their aliases."""

import threading
from collections.abc import Mapping
from datetime import date
from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field, StringConstraints

from denyut.aliases import read_aliases, write_aliases
from denyut.archive import Archive
from denyut.clock import Clock
from denyut.database import Database
from denyut.regions import REGIONS, find_region
from denyut.sector_names import SECTOR_NAMES
from denyut.sectors import sector_of
from denyut_web.pipeline import Pipeline
from denyut_web.routes.parameters import RegionName, TheArchive, ThePipeline

router = APIRouter(tags=["reference"])

_editing = threading.Lock()


class Status(BaseModel):
    today: date = Field(description="In Jakarta")
    first_day: date | None = Field(description="Of the news that is stored")
    last_day: date | None
    is_sample: bool = Field(description="Whether this is the demo's invented news")


class Sector(BaseModel):
    code: str
    sector: str = Field(description="The sector that it is, or is a part of")
    official: str
    short: str
    english: str


class Alias(BaseModel):
    alias: Annotated[
        str,
        StringConstraints(strip_whitespace=True, max_length=60, pattern=r"^[A-Za-z0-9][\w .'-]+$"),
    ]
    region: RegionName


@router.get("/status")
def status(archive: TheArchive, pipeline: ThePipeline) -> Status:
    first, last = archive.span() or (None, None)
    return Status(
        today=Clock().today(), first_day=first, last_day=last, is_sample=pipeline.is_sample
    )


@router.get("/sectors")
def sectors() -> list[Sector]:
    """With their sub-sectors, in BPS's order."""
    return [
        Sector(code=code, sector=sector_of(code), **name._asdict())
        for code, name in SECTOR_NAMES.items()
    ]


@router.get("/regions")
def regions() -> dict[str, str]:
    """Names by BPS code. A regency's first two digits are its province's."""
    return {code: region.name for code, region in REGIONS.items()}


@router.get("/aliases")
def aliases(pipeline: ThePipeline) -> Mapping[str, str]:
    """Your own names for regions, each with its code."""
    return read_aliases(pipeline.data)


@router.post("/aliases", status_code=204)
def add_alias(pipeline: ThePipeline, added: Alias) -> None:
    """Stored articles that use the name are tagged again."""
    _set_alias(pipeline, " ".join(added.alias.split()), find_region(added.region).code)


@router.delete("/aliases", status_code=204)
def remove_alias(pipeline: ThePipeline, alias: Annotated[str, Query(max_length=200)]) -> None:
    _set_alias(pipeline, alias, None)


def _set_alias(pipeline: Pipeline, alias: str, code: str | None) -> None:
    with _editing, Database(pipeline.data) as database:
        changed = {**read_aliases(pipeline.data), alias: code}
        write_aliases(pipeline.data, {name: its for name, its in changed.items() if its})
        Archive(database)
