"""The dashboard's long work. Each job is a `denyut` command, so it cannot slow the pages down."""

import json
import os
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor

from denyut.errors import InputError
from denyut.settings import Settings
from denyut_web.pipeline import Job

_MOST_UNFINISHED = 10
_REMEMBERED = 20
_MOST_WARNINGS = 10
_AS_ON_THE_PAGE = "pass --date-order day-first or --date-order month-first", "choose a date order"


class Jobs:
    """Uploads take turns, and so do backfills. Both are safe to stop, and to repeat."""

    def __init__(self, settings: Settings, *, is_sample: bool) -> None:
        self.latest: deque[Job] = deque(maxlen=_REMEMBERED)
        self._queues = {kind: ThreadPoolExecutor(1) for kind in ("upload", "backfill")}
        self._running: set[subprocess.Popen[str]] = set()
        self._turn = threading.Lock()
        self._is_closed = False
        options = {"DATA": settings.data, "MODEL": settings.model, "SOURCES": settings.sources}
        if is_sample:  # The demo's news must stay off the topics, whatever the user's settings say.
            (no_settings := settings.data / "empty.toml").touch()
            options |= {"KAFKA": None, "REDIS": None, "CONFIG": no_settings}
        given = {f"DENYUT_{name}": str(value or "") for name, value in options.items()}
        self._environment = os.environ | given

    def start(
        self, job: Job, command: Sequence[str], after: Callable[[], None] = lambda: None
    ) -> Job:
        with self._turn:
            if sum(one.state in ("waiting", "running") for one in self.latest) >= _MOST_UNFINISHED:
                raise InputError(f"{_MOST_UNFINISHED} jobs are waiting; try again when one is done")
            self.latest.appendleft(job)
        self._queues[job.kind].submit(self._run, job, command).add_done_callback(lambda _: after())
        return job

    def close(self) -> None:
        with self._turn:
            self._is_closed = True
            for process in self._running:
                process.terminate()
        for queue in self._queues.values():
            queue.shutdown(cancel_futures=True)

    def _run(self, job: Job, command: Sequence[str]) -> None:
        job.state, status = "running", None
        try:
            status = self._follow(job, command)
        except OSError as error:
            job.message = str(error)
        finally:
            job.state = "done" if status == 0 else "failed"

    def _follow(self, job: Job, command: Sequence[str]) -> int | None:
        with self._turn:
            if self._is_closed:
                return None
            process = subprocess.Popen(
                [sys.executable, "-m", "denyut_app", *command, "--format", "jsonl"],
                env=self._environment,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                encoding="utf-8",
                errors="replace",
            )
            self._running.add(process)
        folder = os.path.dirname(command[1]) + os.sep if job.kind == "upload" else ""  # noqa: PTH120
        with process:
            for line in process.stdout or ():
                _take_in(job, line.strip().replace(folder, "").replace(*_AS_ON_THE_PAGE))
        with self._turn:
            self._running.remove(process)
        if process.returncode == 0:
            job.message = ""
        return process.returncode


def _take_in(job: Job, line: str) -> None:
    """A line is a record of results, a warning, or else progress or the reason for failing."""
    if line.startswith(('{"file"', '{"source"')):
        record = json.loads(line)
        job.read += record.get("rows", 0) + record.get("fetched", 0)
        job.not_counted += record.get("bad_rows", 0) + record.get("set_aside", 0)
        job.warnings += record.get("reasons", [])[:_MOST_WARNINGS]
    elif not line.startswith("warning: "):
        job.message = line.removeprefix("error: ")[:500]
    elif len(job.warnings) < _MOST_WARNINGS:
        job.warnings.append(line.removeprefix("warning: ")[:500])
