"""Signals, their history, alerts, and word of when they change."""

import asyncio
import json
from collections.abc import AsyncIterator, Sequence
from datetime import timedelta
from typing import Annotated

from fastapi import APIRouter, Query, Request
from fastapi.responses import StreamingResponse

from denyut.alerts import Alert
from denyut.clock import Clock
from denyut.database import Database
from denyut.messages import Timing
from denyut.signals import Signal
from denyut.sqlite_stores import SqliteLedger
from denyut_web.routes.parameters import AsOf, TheArchive, ThePipeline, TheRegion, TheWindow

router = APIRouter(tags=["signals"])

_LOOK_EVERY_S = 0.25
# Proxies drop a connection that is silent for long.
_LOOKS_BETWEEN_PINGS = 60


@router.get("/signals")
def signals(
    archive: TheArchive,
    window: TheWindow,
    as_of: AsOf,
    region: TheRegion,
    timing: Timing | None = None,
) -> list[Signal]:
    """A signal for each sector, then `ALL` and `GDP`."""
    return next(archive.signals(window, [as_of], timing, region.code if region else None))


@router.get("/history")
def history(
    archive: TheArchive,
    window: TheWindow,
    as_of: AsOf,
    region: TheRegion,
    timing: Timing | None = None,
    weeks: Annotated[int, Query(ge=1, le=104)] = 26,
) -> list[list[Signal]]:
    """The signals at weekly steps, oldest first, counted from all that is stored today."""
    days = [as_of - timedelta(weeks=back) for back in reversed(range(weeks))]
    return list(archive.signals(window, days, timing, region.code if region else None))


@router.get("/alerts")
def alerts(pipeline: ThePipeline) -> Sequence[Alert]:
    """The alerts that stand now. They are national."""
    return pipeline.alerts()


@router.get(
    "/events",
    response_class=StreamingResponse,
    responses={200: {"content": {"text/event-stream": {}}}},
)
def events(pipeline: ThePipeline, request: Request) -> StreamingResponse:
    """Server-sent events: one at once, then one whenever the counts or the day change."""

    async def stream() -> AsyncIterator[str]:
        yield "retry: 2000\n\n"
        sent, looks = None, 0
        with Database(pipeline.data) as database:
            while not request.app.state.is_stopping():
                revision = await asyncio.to_thread(SqliteLedger(database).revision)
                if (now := {"revision": revision, "today": str(Clock().today())}) != sent:
                    yield f"data: {json.dumps(sent := now)}\n\n"
                if (looks := looks + 1) % _LOOKS_BETWEEN_PINGS == 0:
                    yield ": ping\n\n"
                await asyncio.sleep(_LOOK_EVERY_S)

    return StreamingResponse(stream(), media_type="text/event-stream")
