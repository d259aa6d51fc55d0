"""A person's word on an article, which lies over whatever any model says of it."""

from datetime import UTC, datetime
from typing import Annotated, Any, Self

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field, field_validator, model_validator

from denyut.messages import MOVING, Basis, ClassifiedArticle, Kind, Message, Timing
from denyut.sectors import SUBSECTORS, VOTING_SECTORS, sector_of

Code = Annotated[str, Field(pattern=f"^({'|'.join((*VOTING_SECTORS, *SUBSECTORS))})$")]


class Verdict(BaseModel):
    """What does not apply to the kind, such as a price's basis, is ignored."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    kind: Kind
    subsectors: tuple[Code, ...] = Field(
        default=(), max_length=3, description="Sectors or sub-sectors, the main one first"
    )
    timing: Timing = "actual"
    basis: Basis = "unspecified"

    @model_validator(mode="after")
    def _names_a_sector(self) -> Self:
        if self.kind != "off_topic" and not self.subsectors:
            raise ValueError("every kind but off_topic needs a sector")
        return self

    def labels(self) -> dict[str, Any]:
        """The fields of a judgement that this replaces."""
        codes = () if self.kind == "off_topic" else tuple(dict.fromkeys(self.subsectors))
        return {
            "kind": self.kind,
            "sectors": tuple(dict.fromkeys(map(sector_of, codes))),
            "subsectors": codes,
            "timing": self.timing if self.kind in MOVING else None,
            "basis": self.basis if self.kind in MOVING else None,
        }


class Correction(Message):
    """The latest one for an article, or for any copy of its story, holds."""

    article_id: str = Field(min_length=1)
    made_at: AwareDatetime
    verdict: Verdict | None = Field(description="Null undoes the earlier ones")

    @field_validator("made_at")
    @classmethod
    def _in_utc(cls, moment: datetime) -> datetime:
        if not 1970 <= moment.year <= 2999:
            raise ValueError("is outside the years 1970 to 2999")
        return moment.astimezone(UTC)

    def stamp(self) -> str:
        """How it is stored. The later of two stamps is the greater, and no correction is ""."""
        verdict = self.verdict.model_dump_json() if self.verdict else ""
        return f"{self.made_at.isoformat(timespec='microseconds')} {verdict}"


def verdict_in(stamp: str) -> Verdict | None:
    verdict = stamp.partition(" ")[2]
    return Verdict.model_validate_json(verdict) if verdict else None


def time_in(stamp: str) -> datetime | None:
    return datetime.fromisoformat(stamp.partition(" ")[0]) if stamp else None


def corrected(article: ClassifiedArticle, stamp: str) -> ClassifiedArticle:
    verdict = verdict_in(stamp)
    return article.model_copy(update=verdict.labels()) if verdict else article
