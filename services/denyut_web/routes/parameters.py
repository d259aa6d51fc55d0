"""What several routes take."""

from collections.abc import Iterator
from datetime import date
from typing import Annotated

from fastapi import Depends, Query, Request
from pydantic import AfterValidator, Field

from denyut.archive import Archive
from denyut.clock import Clock, parse_day
from denyut.database import Database
from denyut.errors import InputError
from denyut.quarters import Quarter
from denyut.regions import Region
from denyut.windows import DEFAULT_WINDOW, Window
from denyut_web.pipeline import Pipeline

Day = Annotated[date, AfterValidator(lambda day: parse_day(str(day)))]
RegionName = Annotated[
    str, Field(max_length=100, description="A BPS code, a name or an alias", examples=["18"])
]
QuarterName = Annotated[str, Field(max_length=30, examples=["2026Q2"])]


def parse_quarter(text: str) -> Quarter:
    try:
        return Quarter.parse(text)
    except ValueError as error:
        raise InputError(str(error)) from None


def _pipeline(request: Request) -> Pipeline:
    pipeline: Pipeline = request.app.state.pipeline
    return pipeline


ThePipeline = Annotated[Pipeline, Depends(_pipeline)]


def _archive(pipeline: ThePipeline) -> Iterator[Archive]:
    """A connection for each request, so that none waits for another or for a writer."""
    with Database(pipeline.data) as database:
        yield Archive(database)


TheArchive = Annotated[Archive, Depends(_archive)]


def _region(archive: TheArchive, region: RegionName | None = None) -> Region | None:
    return archive.region(region)


def _window(
    window: Annotated[str, Query(description="Days, as in 7d, or `quarter`")] = str(DEFAULT_WINDOW),
) -> Window:
    try:
        return Window.parse(window)
    except ValueError as error:
        raise InputError(str(error)) from None


def _as_of(as_of: Annotated[Day | None, Query(description="Else today")] = None) -> date:
    return as_of or Clock().today()


TheRegion = Annotated[Region | None, Depends(_region)]
TheWindow = Annotated[Window, Depends(_window)]
AsOf = Annotated[date, Depends(_as_of)]
