"""Scoring a model's judgements against labels."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from denyut.messages import KINDS, MOVING, ClassifiedArticle
from denyut_classifier.labels import Example, Labels
from denyut_classifier.stage import Model, classify

_STREAM = "random-finance"
_CALIBRATION_BINS = 10
_BATCH = 500

Pair = tuple[Labels, ClassifiedArticle]


class Score(NamedTuple):
    metric: str
    value: float | None
    rows: int


def judge_examples(
    examples: Sequence[Example], model: Model, progress: Callable[[int, int], None]
) -> list[Pair]:
    pairs: list[Pair] = []
    for start in range(0, len(examples), _BATCH):
        batch = examples[start : start + _BATCH]
        judged = classify([example.article for example in batch], model)
        pairs += zip((example.labels for example in batch), judged, strict=True)
        progress(len(pairs), len(examples))
    return pairs


def evaluate(pairs: Sequence[Pair]) -> list[Score]:
    """The signal's scores rest on rows drawn at random from business news, if any are marked."""
    stream = [pair for pair in pairs if pair[0].stratum == _STREAM] or pairs
    moving = [(label, guess) for label, guess in pairs if label.kind in MOVING]
    raised = [_is_hit(*pair) for pair in stream if pair[1].kind in MOVING]
    wanted = [_is_hit(*pair) for pair in stream if pair[0].kind in MOVING]
    return [
        Score("signal_f1", _mean("", raised + wanted).value, len(stream)),
        _mean("signal_precision", raised),
        _mean("signal_recall", wanted),
        _mean(
            "movement_accuracy",
            (label.kind == max(MOVING, key=guess.scores.__getitem__) for label, guess in moving),
        ),
        _mean("sector_accuracy", (_leads(guess.sectors, label.sectors) for label, guess in moving)),
        _mean(
            "subsector_accuracy",
            (
                _leads(guess.subsectors, label.subsectors)
                for label, guess in moving
                if label.subsectors
            ),
        ),
        _mean(
            "timing_accuracy",
            (
                label.timing == guess.timing
                for label, guess in moving
                if label.timing and guess.timing
            ),
        ),
        _mean(
            "basis_accuracy",
            (
                label.basis == (guess.basis or "unspecified")
                for label, guess in moving
                if label.basis and guess.text
            ),
        ),
        *(_kind_f1(kind, pairs) for kind in KINDS),
        Score("calibration_error", _calibration_error(stream), len(stream)),
    ]


def _is_hit(label: Labels, guess: ClassifiedArticle) -> bool:
    return label.kind == guess.kind and _leads(guess.sectors, label.sectors)


def _leads(guessed: Sequence[str], labelled: Sequence[str]) -> bool:
    return bool(guessed) and guessed[0] in labelled


def _mean(metric: str, outcomes: Iterable[bool]) -> Score:
    listed = list(outcomes)
    return Score(metric, sum(listed) / len(listed) if listed else None, len(listed))


def _kind_f1(kind: str, pairs: Sequence[Pair]) -> Score:
    guessed = [label.kind == kind for label, guess in pairs if guess.kind == kind]
    labelled = [guess.kind == kind for label, guess in pairs if label.kind == kind]
    return Score(f"f1_{kind}", _mean("", guessed + labelled).value, len(labelled))


def _calibration_error(pairs: Sequence[Pair]) -> float | None:
    """The mean gap between the model's confidence in a kind and how often it is right."""
    gaps = [0.0] * (_CALIBRATION_BINS + 1)
    for label, guess in pairs:
        confidence = guess.scores[guess.kind]
        gaps[int(confidence * _CALIBRATION_BINS)] += confidence - (label.kind == guess.kind)
    return sum(map(abs, gaps)) / len(pairs) if pairs else None
