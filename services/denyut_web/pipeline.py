"""What the dashboard needs of the rest of Denyut. `denyut_app` supplies it."""

from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import Literal, Protocol

from pydantic import BaseModel, Field

from denyut.alerts import Alert
from denyut.corrections import Correction
from denyut.dates import DateOrder
from denyut.messages import CleanArticle, RawArticle
from denyut.quarters import Quarter
from denyut.regions import Region


class SourceState(BaseModel):
    name: str
    address: str
    is_added: bool = Field(description="Whether it was added here, and so can be removed here")
    state: Literal["working", "failing", "not_polled"]
    problems: Sequence[str]
    newest_at: datetime | None = Field(description="When its newest stored article was published")


class Job(BaseModel):
    """Long work in the background."""

    kind: Literal["upload", "backfill"]
    subject: str = Field(description="The file's name, or the province and quarter")
    state: Literal["waiting", "running", "done", "failed"] = "waiting"
    message: str = Field(default="", description="Its progress, or why it failed")
    warnings: list[str] = Field(default=[], description="The first few")
    read: int = Field(default=0, description="Rows read, or articles fetched")
    not_counted: int = Field(default=0, description="Of those, the unreadable and the set aside")


class Pipeline(Protocol):
    """A method that cannot do as asked raises a `DenyutError`."""

    @property
    def data(self) -> Path: ...

    @property
    def is_sample(self) -> bool: ...

    def correct(self, corrections: Sequence[Correction]) -> None:
        """On Kafka, the archive follows a moment later."""

    def clean(self, article: RawArticle) -> CleanArticle: ...

    def add_article(self, article: RawArticle) -> None: ...

    def ingest(self, path: Path, date_order: DateOrder | None) -> Job:
        """Takes the file over, with the folder that it is alone in."""

    def set_up(self, province: Region, quarter: Quarter) -> Job: ...

    def jobs(self) -> Sequence[Job]: ...

    def alerts(self) -> Sequence[Alert]: ...

    def sources(self) -> Sequence[SourceState]: ...

    async def add_source(self, address: str) -> str:
        """Returns its name."""

    def remove_source(self, name: str) -> bool: ...
