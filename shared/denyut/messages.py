"""What the stages hand to each other: an article as fetched, as cleaned and as judged."""

from datetime import date
from typing import Annotated, Literal, get_args

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field

from denyut.clock import day_of
from denyut.sectors import VOTING_SECTORS

Kind = Literal["up", "down", "price", "neutral", "off_topic"]
Timing = Literal["actual", "forward"]
Basis = Literal["yoy", "qtq", "ctc", "unspecified"]
SectorCode = Annotated[str, Field(pattern=f"^({'|'.join(VOTING_SECTORS)})$")]

KINDS: tuple[Kind, ...] = get_args(Kind)
MOVING: tuple[Kind, ...] = ("up", "down")
TIMINGS: tuple[Timing, ...] = get_args(Timing)
BASES: tuple[Basis, ...] = get_args(Basis)


PASTED = "pasted"
"""The source of an article that a person typed in."""


class Message(BaseModel):
    model_config = ConfigDict(frozen=True)

    version: Literal[1] = Field(default=1, description="The version of this message's format")


class RawArticle(Message):
    """A fetched page with what its listing said of it, or a row of a user's file."""

    source: str = Field(description="The name of the source or file that it came from")
    url: str = ""
    outlet: str = ""
    channel: str = ""
    title: str = ""
    text: str = ""
    author: str = ""
    pages: tuple[str, ...] = Field(default=(), description="The HTML of each page, in order")
    body_selector: str = Field(default="", description="The source's own CSS selector, if any")
    published_at: AwareDatetime | None = None
    edited_at: AwareDatetime | None = None
    received_at: AwareDatetime = Field(description="When it was fetched or read")
    set_aside: str | None = Field(default=None, description="Why it cannot count, if known yet")


class CleanArticle(Message):
    """One version of an article, as plain text."""

    id: str = Field(description="The same for every version of an article")
    story: str = Field(description="The same for every copy of a story")
    source: str
    url: str | None
    outlet: str
    channel: str | None
    title: str
    text: str
    author: str | None
    dateline: str | None
    published_at: AwareDatetime | None
    edited_at: AwareDatetime | None
    received_at: AwareDatetime
    reclassified_at: AwareDatetime | None = Field(
        default=None, description="When a user last asked for it to be judged again"
    )
    set_aside: str | None = Field(description="Why it does not count, or null")

    @property
    def day(self) -> date | None:
        return day_of(self.published_at) if self.published_at else None


class Judgement(BaseModel):
    """What a model says of an article."""

    model_config = ConfigDict(frozen=True)

    kind: Kind
    scores: dict[Kind, float] = Field(description="A probability for each kind")
    sectors: tuple[SectorCode, ...] = Field(description="Main one first; empty if off-topic")
    subsectors: tuple[str, ...]
    timing: Timing | None = Field(description="Null unless the kind is up or down")
    basis: Basis | None = Field(description="Null unless the kind is up or down")
    evidence: str = Field(description="The sentence that best shows the kind")
    model: str


class ClassifiedArticle(Judgement, CleanArticle):
    """One version of an article, with a model's judgement of it."""


class DeadLetter(Message):
    """A message that a stage could not use."""

    stage: str
    topic: str = Field(description="With partition and offset, where the message stood")
    partition: int
    offset: int
    reason: str
    failed_at: AwareDatetime
    size: int = Field(description="The message's length in bytes")
    payload: str | None = Field(description="The message in Base64; null if it is over the limit")

    @property
    def id(self) -> str:
        return f"{self.stage}:{self.partition}:{self.offset}"
