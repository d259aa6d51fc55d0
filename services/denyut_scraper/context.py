"""What the three activities of one source (polling, downloading, walking its index) share."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from denyut.clock import Clock
from denyut.messages import RawArticle
from denyut.settings import Settings
from denyut.stores import Memory
from denyut_scraper.fetcher import Fetcher
from denyut_scraper.logbook import Logbook
from denyut_scraper.queue import Queue
from denyut_scraper.sources import Source

Deliver = Callable[[RawArticle], Awaitable[None]]
"""Returns only once the article is safely stored."""

LacksBody = Callable[[RawArticle], bool]


@dataclass(frozen=True)
class Context:
    source: Source
    settings: Settings
    clock: Clock
    memory: Memory
    fetcher: Fetcher
    queue: Queue
    logbook: Logbook
