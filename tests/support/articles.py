"""Articles with the judgement that a test needs, made by the real cleaner."""

from datetime import datetime

from denyut.clock import WIB
from denyut.dates import parse_time
from denyut.messages import KINDS, ClassifiedArticle, RawArticle
from denyut.sectors import sector_of
from denyut_cleaner.stage import clean

RECEIVED = datetime(2030, 1, 1, tzinfo=WIB)


def cleaned(date="2026-05-10", **fields):
    raw = RawArticle(source="test", received_at=RECEIVED, published_at=parse_time(date), **fields)
    return clean([raw])[0]


def judged(
    kind="up", sectors=("C",), timing="actual", model="svm-1", basis=None, sureness=1.0, **fields
):
    """`sectors` may name sub-sectors. What the model is unsure of, it gives to `neutral`."""
    article = cleaned(**fields)
    return ClassifiedArticle(
        **dict(article),
        kind=kind,
        scores=dict.fromkeys(KINDS, 0.0) | {"neutral": 1 - sureness, kind: sureness},
        sectors=tuple(dict.fromkeys(map(sector_of, sectors))),
        subsectors=sectors,
        timing=timing,
        basis=basis,
        evidence=article.text.partition("\n")[0] or article.title,
        model=model,
    )
