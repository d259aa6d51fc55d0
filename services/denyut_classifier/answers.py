"""The five questions that every model answers, and how its chances become judgements."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from denyut.messages import BASES, KINDS, MOVING, TIMINGS, CleanArticle, Judgement
from denyut.sectors import VOTING_SECTORS, sector_of
from denyut_classifier.evidence import Margins, pick_evidence
from denyut_classifier.labels import Labels

Floats = NDArray[np.float64]
Classes = Mapping[str, tuple[str, ...]]
"""By head, the classes that it chooses among."""
Logits = Mapping[str, Floats]
"""By head, a row an article and a column a class."""

HEADS = ("kind", "sectors", "subsectors", "timing", "basis")
MANY_LABELS = ("sectors", "subsectors")
OFF_TOPIC = KINDS.index("off_topic")

_MAX_SECTORS = 3


def classes_of(labels: Sequence[Labels]) -> Classes:
    found = tuple(sorted({code for one in labels for code in one.subsectors}))
    return dict(zip(HEADS, (KINDS, VOTING_SECTORS, found, TIMINGS, BASES), strict=True))


def truth_of(labels: Sequence[Labels], head: str, classes: Sequence[str]) -> NDArray[np.bool_]:
    """A row a label and a column a class. A row is all false where the head has no label."""
    truth = np.zeros((len(labels), len(classes)), np.bool_)
    columns = {name: column for column, name in enumerate(classes)}
    for row, one in enumerate(labels):
        value = getattr(one, head)
        for name in columns.keys() & ((value,) if isinstance(value, str) else value or ()):
            truth[row, columns[name]] = True
    return truth


def softmax(logits: Floats) -> Floats:
    odds: Floats = np.exp(logits.clip(-50, 50))
    odds /= odds.sum(axis=1, keepdims=True)
    return odds


def judgements(
    articles: Sequence[CleanArticle], logits: Logits, classes: Classes, margins: Margins, model: str
) -> list[Judgement]:
    kinds, timings, bases = (
        [classes[head][best] for best in logits[head].argmax(axis=1).tolist()]
        for head in ("kind", "timing", "basis")
    )
    scores = softmax(logits["kind"]).round(6).tolist()
    sectors = _sectors(logits["sectors"], classes["sectors"], kinds)
    subsectors = _subsectors(logits["subsectors"], classes["subsectors"], sectors)
    evidence = pick_evidence(articles, kinds, margins)
    return [
        Judgement.model_validate(
            {
                "kind": kind,
                "scores": dict(zip(KINDS, scores[row], strict=True)),
                "sectors": sectors[row],
                "subsectors": subsectors[row],
                "timing": timings[row] if kind in MOVING else None,
                "basis": bases[row] if kind in MOVING else None,
                "evidence": evidence[row],
                "model": model,
            }
        )
        for row, kind in enumerate(kinds)
    ]


def _sectors(logits: Floats, codes: Sequence[str], kinds: Sequence[str]) -> list[list[str]]:
    """The likeliest sector, and any other that is more likely than not."""
    ranked = np.argsort(-logits, axis=1, kind="stable")[:, :_MAX_SECTORS].tolist()
    return [
        [] if kind == "off_topic" else [codes[main], *(codes[at] for at in others if row[at] > 0)]
        for kind, row, (main, *others) in zip(kinds, logits.tolist(), ranked, strict=True)
    ]


def _subsectors(
    logits: Floats, codes: Sequence[str], sectors: Sequence[Sequence[str]]
) -> list[list[str]]:
    """For each of an article's sectors, the likeliest of that sector's own sub-sectors."""
    best: dict[str, list[str]] = {}
    for sector in {code for row in sectors for code in row}:
        if own := [column for column, code in enumerate(codes) if sector_of(code) == sector]:
            best[sector] = [codes[own[at]] for at in logits[:, own].argmax(axis=1).tolist()]
    return [
        [best[sector][row] if sector in best else sector for sector in its_sectors]
        for row, its_sectors in enumerate(sectors)
    ]
