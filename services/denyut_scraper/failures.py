"""The ways a fetch fails, and how long to wait before the next try."""

from datetime import datetime, timedelta

MAX_ATTEMPTS = 14
"""With `backoff`, nearly five days of trying."""


class FetchError(Exception):
    pass


class RefusedError(FetchError):
    """Asking again would change nothing: the page is gone, off limits or too large."""


class MissingError(RefusedError):
    """There is no such page."""


class UnavailableError(FetchError):
    """Worth asking again."""

    def __init__(
        self, reason: str, *, retry_at: datetime | None = None, reached_page: bool = True
    ) -> None:
        super().__init__(reason)
        self.retry_at = retry_at
        self.reached_page = reached_page
        """False when the fault cannot be this page's: no network, or its host is resting."""


class NotPublicError(UnavailableError):
    """The host is on a local network. So is every host, for a while, behind a hotel's login."""


def backoff(failures: int, longest: timedelta = timedelta(days=1)) -> timedelta:
    """2 s, 6 s, 18 s, and so on."""
    return min(timedelta(seconds=2 * 3 ** min(failures - 1, 15)), longest)


def retry_time(error: FetchError, now: datetime, wait: timedelta) -> datetime:
    asked = error.retry_at if isinstance(error, UnavailableError) else None
    return max(now + wait, asked or now)
