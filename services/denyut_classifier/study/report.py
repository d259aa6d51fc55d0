"""The study's results as records and plots, beside the figures that the paper printed."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from matplotlib.figure import Figure
from sklearn.metrics import (
    ConfusionMatrixDisplay,
    accuracy_score,
    confusion_matrix,
    precision_recall_fscore_support,
)

from denyut_classifier.study.protocol import TASKS, Result

# From "Indonesian GDP movement detection using online news classification", tables 5 to 8.
# Its multilingual BERT is the uncased one.
PAPER_ACCURACY = {
    "movement": {
        "svm": 0.8440,
        "random-forest": 0.8126,
        "bernoulli-nb": 0.8352,
        "indobert": 0.8704,
        "indobert-large": 0.8881,
        "mbert": 0.8314,
    },
    "basis": {
        "svm": 0.7811,
        "random-forest": 0.7610,
        "multinomial-nb": 0.7597,
        "indobert": 0.7899,
        "indobert-large": 0.7597,
        "mbert": 0.7887,
    },
}


class Line(NamedTuple):
    task: str
    model: str
    label: str
    rows: int | None = None
    precision: float | None = None
    recall: float | None = None
    f1: float | None = None
    accuracy: float | None = None
    paper_accuracy: float | None = None
    taken_for: Sequence[str] = ()
    """This label's row of the confusion matrix."""
    setting: str | None = None


def lines(results: Sequence[Result]) -> Iterator[Line]:
    """For each model a line a label, then `all`, with their macro average and the accuracy."""
    for task in dict.fromkeys(result.task for result in results):
        run = [result for result in results if result.task == task]
        for result in run:
            yield from _lines_of(result)
        for model, accuracy in PAPER_ACCURACY[task].items():
            if model not in {result.model for result in run}:
                yield Line(task, model, "all", paper_accuracy=accuracy, setting="not run")


def _lines_of(result: Result) -> Iterator[Line]:
    task, model, truth, guesses, setting = result
    labels = _labels(result)
    *scores, _ = precision_recall_fscore_support(truth, guesses, labels=labels, zero_division=0)
    matrix = confusion_matrix(truth, guesses, labels=TASKS[task])
    for label, precision, recall, f1 in zip(labels, *(one.tolist() for one in scores), strict=True):
        counts = dict(zip(TASKS[task], matrix[TASKS[task].index(label)].tolist(), strict=True))
        taken_for = [f"{other} {counts[other]}" for other in labels]
        yield Line(
            task, model, label, truth.count(label), precision, recall, f1, taken_for=taken_for
        )
    precision, recall, f1 = (float(one.mean()) for one in scores)
    accuracy, printed = float(accuracy_score(truth, guesses)), PAPER_ACCURACY[task].get(model)
    yield Line(
        task, model, "all", len(truth), precision, recall, f1, accuracy, printed, (), setting
    )


def _labels(result: Result) -> list[str]:
    return [label for label in TASKS[result.task] if label in {*result.truth, *result.guesses}]


def plot(results: Sequence[Result], folder: Path) -> None:
    """A PNG for each model and task: the confusion matrix, and each label's scores."""
    for result in results:
        figure = Figure(figsize=(10, 4), layout="constrained")
        left, right = figure.subplots(1, 2)
        figure.suptitle(f"{result.task}: {result.model}", parse_math=False)
        labels = TASKS[result.task]
        matrix = confusion_matrix(result.truth, result.guesses, labels=labels)
        ConfusionMatrixDisplay(matrix, display_labels=labels).plot(
            ax=left, cmap="Blues", colorbar=False, values_format="d"
        )
        rows = list(_lines_of(result))
        for offset, score in enumerate(("precision", "recall", "f1"), -1):
            places = [at + offset / 4 for at in range(len(rows))]
            right.bar(places, [getattr(row, score) for row in rows], width=0.25, label=score)
        right.set_xticks(range(len(rows)), [row.label for row in rows])
        right.set_ylim(0, 1)
        right.legend(ncols=3, loc="lower center", bbox_to_anchor=(0.5, 1), frameon=False)
        name = re.sub(r"\W+", "-", result.model).strip("-")
        figure.savefig(folder / f"{result.task}-{name}.png", dpi=150)
