"""The study's rows, folds and scores."""

import re
import warnings
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.model_selection import StratifiedKFold

from denyut.errors import InputError
from denyut.messages import BASES, MOVING
from denyut_classifier.labels import Example
from denyut_classifier.sampling import balanced_sample

Strings = NDArray[np.object_]
Method = Callable[[Strings, Strings, Strings], Iterator[tuple[str, Strings]]]
"""From training texts, their labels, and other texts: each setting's name and its guesses."""

TASKS: Mapping[str, Sequence[str]] = {"movement": MOVING, "basis": BASES}
FOLDS = 5
# The SVM's grid holds a matrix of every row against every other.
MIN_ROWS, MAX_ROWS = 50, 10_000


class Row(NamedTuple):
    text: str
    sector: str
    movement: str
    basis: str | None


class Result(NamedTuple):
    task: str
    model: str
    truth: list[str]
    guesses: list[str]
    setting: str
    """The one that validation chose most often."""


def study_rows(examples: Sequence[Example], sample: int | None) -> list[Row]:
    """The rows that move, in lower case, without punctuation or repeats."""
    by_text = {}
    for article, labels, _ in examples:
        if labels.kind in MOVING:
            text = " ".join(re.findall(r"[^\W_]+", f"{article.title} {article.text}".lower()))
            by_text[text] = (
                bool(article.text),
                Row(text, labels.sectors[0], labels.kind, labels.basis),
            )
    rows = [row for _, (_, row) in sorted(by_text.items())]
    if sample:
        # The study is of whole articles, so headlines are drawn only if those are too few.
        whole = [row for row in rows if by_text[row.text][0]]
        rows = balanced_sample(
            whole if len(whole) >= sample else rows, lambda row: row.sector, sample, 0
        )
    if len(rows) < MIN_ROWS:
        raise InputError(f"the study needs {MIN_ROWS} up or down rows; found {len(rows)}")
    if len(rows) > MAX_ROWS:
        raise InputError(
            f"the study takes {MAX_ROWS:,} up or down rows at most; found {len(rows):,}. "
            "Draw some with --sample"
        )
    return rows


def tasks_in(rows: Sequence[Row]) -> list[str]:
    """Those for which the rows have two labels to tell apart."""
    return [task for task in TASKS if len({getattr(row, task) for row in rows} - {None}) > 1]


def compare(
    rows: Sequence[Row],
    task: str,
    name: str,
    method: Method,
    tick: Callable[[], None],
    *,
    once: bool,
) -> Result:
    """Each fold trains on 80%. One half of the rest picks the setting, and the other is scored.

    The halves then swap, so that every row is scored. With `once`, there is one 80/10/10 split.
    """
    rows = [row for row in rows if getattr(row, task)]
    texts = np.array([row.text for row in rows], object)
    labels = np.array([getattr(row, task) for row in rows], object)
    truth, guesses, chosen = [], [], Counter[str]()
    for training, held_out in _folds([row.sector for row in rows])[: 1 if once else None]:
        if len(set(labels[training])) < 2:
            raise InputError(f"nearly every row has the same {task}, so there is nothing to learn")
        tried = dict(method(texts[training], labels[training], texts[held_out]))
        even, odd = slice(0, None, 2), slice(1, None, 2)
        for validation, test in [(even, odd), (odd, even)][: 1 if once else None]:
            right = {one: (tried[one] == labels[held_out])[validation].sum() for one in tried}
            best = max(right, key=right.__getitem__)
            chosen[best] += 1
            truth += labels[held_out][test].tolist()
            guesses += tried[best][test].tolist()
        tick()
    return Result(task, name, truth, guesses, chosen.most_common(1)[0][0])


def _folds(sectors: Sequence[str]) -> list[tuple[list[int], list[int]]]:
    """Held-out rows are in order of sector, so that taking every other one keeps the mix."""
    if max(Counter(sectors).values()) < FOLDS:
        raise InputError(f"no sector has {FOLDS} rows, so they cannot be split into folds")
    # A sector with under five rows is simply missing from some folds.
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        splits = list(StratifiedKFold(FOLDS, shuffle=True, random_state=0).split(sectors, sectors))
    return [(list(training), sorted(rest, key=sectors.__getitem__)) for training, rest in splits]
