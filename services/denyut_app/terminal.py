"""A command's dealings with its terminal: logs, progress and being told to stop."""

import logging
import signal
import sys
import time
from collections.abc import Callable, Coroutine, Iterator
from contextlib import contextmanager
from typing import Any

log = logging.getLogger(__name__)

_LOG_PROGRESS_EVERY_S = 5


class _Handler(logging.Handler):
    """Looks standard error up for each line, since a progress bar swaps it while it shows."""

    def emit(self, record: logging.LogRecord) -> None:
        print(self.format(record), file=sys.stderr, flush=True)


class _Formatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        record.label = f"{record.levelname.lower()}: " if record.levelno > logging.INFO else ""
        return super().format(record)


def set_up_logging(*, timestamps: bool = False) -> None:
    handler = _Handler()
    prefix = "%(asctime)s " if timestamps else ""
    handler.setFormatter(_Formatter(f"{prefix}%(label)s%(message)s", "%Y-%m-%d %H:%M:%S"))
    # Libraries speak up for warnings, and Denyut's own modules for information too.
    handler.addFilter(lambda line: line.levelno > logging.INFO or line.name.startswith("denyut"))
    logging.basicConfig(level=logging.INFO, handlers=[handler], force=True)


def run_until_stopped(job: Coroutine[Any, Any, None]) -> bool:
    """Returns whether `job` ended by itself. Ctrl-C or SIGTERM cancels it, and is no failure."""
    import asyncio

    async def cancellable() -> None:
        loop, task = asyncio.get_running_loop(), asyncio.current_task()
        if task:
            signal.signal(signal.SIGTERM, lambda *_: loop.call_soon_threadsafe(task.cancel))
        await job

    try:
        asyncio.run(cancellable())
    except (KeyboardInterrupt, asyncio.CancelledError):
        return False
    return True


@contextmanager
def progress(what: str) -> Iterator[Callable[..., None]]:
    """Yields `update(done, total, note="")`: a bar on a terminal, else a line now and then.

    `update(0, 0)` says that there is nothing to wait for.
    """
    if sys.stderr.isatty():
        from rich.console import Console
        from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn
        from rich.progress import TimeRemainingColumn as TimeLeft

        columns = (
            TextColumn("{task.description}", markup=False),
            BarColumn(),
            MofNCompleteColumn(),
            TimeLeft(),
        )
        note_column = TextColumn("{task.fields[note]}", markup=False)
        with Progress(
            *columns,
            note_column,
            console=Console(stderr=True),
            transient=True,
            redirect_stdout=sys.stdout.isatty(),
        ) as bar:
            task = bar.add_task(what, total=None, note="")
            yield lambda done, total, note="": bar.update(
                task, completed=done, total=total, note=note, visible=bool(total or note)
            )
        return

    last_line = time.monotonic()

    def update(done: int, total: int, note: str = "") -> None:
        nonlocal last_line
        if (total or note) and time.monotonic() - last_line >= _LOG_PROGRESS_EVERY_S:
            last_line = time.monotonic()
            log.info("%s", f"{what}: {done:,} of {total:,} {note}".strip())

    yield update
