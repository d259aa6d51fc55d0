"""What `denyut evaluate --study` does."""

import logging
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from denyut.errors import InputError
from denyut_app.examples import read_examples
from denyut_app.output import Format, write_records
from denyut_app.terminal import progress
from denyut_classifier.study import protocol, report
from denyut_classifier.study.classical import METHODS

log = logging.getLogger(__name__)


def run_study(
    files: Sequence[Path],
    classical: Sequence[str],
    bases: Sequence[str],
    sample: int | None,
    plots: Path | None,
    form: Format,
    *,
    once: bool,
) -> None:
    rows = protocol.study_rows(read_examples(files), sample)
    if not (tasks := protocol.tasks_in(rows)):
        raise InputError("the study needs both up and down rows")
    for task in protocol.TASKS.keys() - tasks:
        log.warning("The rows do not differ in %s, so that task is left out", task)
    if plots:
        plots.mkdir(parents=True, exist_ok=True)

    with progress(f"Comparing on {len(rows):,} rows") as update:
        done = 0

        def show(note: str = "folds") -> None:
            update(done, len(tasks) * len(methods) * (1 if once else protocol.FOLDS), note)

        def tick() -> None:
            nonlocal done
            done += 1
            show()

        # Transformers go first, so that a mistyped name does not wait for the rest.
        methods: dict[str, protocol.Method] = {}
        for base in bases:
            from denyut_classifier.study.fine_tuned import fine_tuned

            methods[base] = partial(fine_tuned, base, lambda note: show(f"folds; {note}"))
        methods |= {name: METHODS[name] for name in classical or (() if bases else METHODS)}
        results = [
            protocol.compare(rows, task, name, method, tick, once=once)
            for task in tasks
            for name, method in methods.items()
        ]
    write_records((line._asdict() for line in report.lines(results)), form, report.Line._fields)
    log.info("The paper's accuracy is on its own 1,586 articles, which are not these.")
    if plots:
        report.plot(results, plots)
