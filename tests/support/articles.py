"""Articles with the judgement that a test needs, made by the real cleaner."""

from datetime import datetime

from denyut.clock import WIB
from denyut.dates import parse_time
from denyut.messages import KINDS, ClassifiedArticle, RawArticle
from denyut_cleaner.stage import clean

RECEIVED = datetime(2030, 1, 1, tzinfo=WIB)


def cleaned(date="2026-05-10", **fields):
    raw = RawArticle(source="test", received_at=RECEIVED, published_at=parse_time(date), **fields)
    return clean([raw])[0]


def judged(kind="up", sectors=("C",), timing="actual", model="svm-1", **fields):
    return ClassifiedArticle(
        **dict(cleaned(**fields)),
        kind=kind,
        scores={name: float(name == kind) for name in KINDS},
        sectors=sectors,
        subsectors=sectors,
        timing=timing,
        basis=None,
        evidence="",
        model=model,
    )
