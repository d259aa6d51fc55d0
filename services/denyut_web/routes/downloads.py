"""The workbook and the CSV files."""

from datetime import timedelta
from typing import Annotated, Any

from fastapi import APIRouter, Query, Response

from denyut.messages import Timing
from denyut_web import tables
from denyut_web.routes.parameters import (
    AsOf,
    QuarterName,
    TheArchive,
    TheRegion,
    TheWindow,
    parse_quarter,
)
from denyut_web.workbook import workbook

router = APIRouter(tags=["downloads"])

_XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
_CSV = "text/csv"


def _gives(media_type: str) -> dict[str, Any]:
    return {"response_class": Response, "responses": {200: {"content": {media_type: {}}}}}


def _file(content: bytes, media_type: str, name: str) -> Response:
    return Response(
        content, 200, {"Content-Disposition": f"attachment; filename={name}"}, media_type
    )


@router.get("/workbook.xlsx", **_gives(_XLSX))
def download_workbook(archive: TheArchive, quarter: QuarterName, region: TheRegion) -> Response:
    chosen = parse_quarter(quarter)
    content, _ = workbook(archive, chosen, region)
    return _file(content, _XLSX, f"fenomena-{chosen}-{region.code if region else 'nasional'}.xlsx")


@router.get("/history.csv", **_gives(_CSV))
def download_history(
    archive: TheArchive,
    window: TheWindow,
    as_of: AsOf,
    region: TheRegion,
    timing: Timing | None = None,
    days: Annotated[int, Query(ge=1, le=3660)] = 365,
) -> Response:
    """Each sector's signal for each day."""
    first, code = as_of - timedelta(days=days - 1), region.code if region else None
    content = tables.history_csv(archive, first, as_of, window, timing, code)
    return _file(content, _CSV, f"sinyal-{as_of}-{code or 'nasional'}.csv")


@router.get("/corrections.csv", **_gives(_CSV))
def download_corrections(archive: TheArchive) -> Response:
    """The corrected articles, as training data."""
    return _file(tables.corrections_csv(archive), _CSV, "koreksi.csv")
