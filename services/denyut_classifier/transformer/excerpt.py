"""What the encoder reads of an article, in training and in serving alike."""

import re
from itertools import islice

from denyut.messages import CleanArticle
from denyut_classifier.sentences import split_sentences
from denyut_classifier.transformer.firms import Firms

MAX_TOKENS = 240

_TITLE_CHARACTERS = 200
_LEAD_CHARACTERS = 500
_SEARCHED_CHARACTERS = 5000
_LATER_SENTENCES = 2
_BEFORE_PERIOD, _AFTER_PERIOD = 150, 50

_PERIOD = re.compile(
    r"yoy|y-on-y|qtq|q-to-q|qoq|\bctc|c-to-c|ytd|year[ -](?:on|to)[ -]|secara (?:tahun|kuartal)"
    r"|kumulatif|periode (?:yang )?sama|(?:tahun|kuartal|triwulan) (?:lalu|sebelumnya|i)"
    r"|semester|januari ?(?:-|–|hingga|sampai)|sembilan bulan",
    re.IGNORECASE,
)
# Second decimals and company forms cost tokens, and say nothing of direction or sector.
_NOISE = re.compile(r"(?<=\d,\d)\d+|\b(?:pt|tbk)\b\.?|\(persero\)")


def excerpt(article: CleanArticle, firms: Firms) -> str:
    """The title, the lead, and two later sentences that name a period, all in lower case."""
    lead, rest = _lead_and_rest(article.text[:_SEARCHED_CHARACTERS])
    opening = " | ".join(filter(None, (article.title[:_TITLE_CHARACTERS], lead)))
    later = (
        sentence[max(period.start() - _BEFORE_PERIOD, 0) : period.end() + _AFTER_PERIOD]
        for sentence in rest
        if (period := _PERIOD.search(sentence))
    )
    whole = " | ".join((firms.explain(opening), *islice(later, _LATER_SENTENCES)))
    return " ".join(_NOISE.sub("", whole.lower()).split())


def _lead_and_rest(text: str) -> tuple[str, list[str]]:
    sentences = split_sentences(text)
    lead = ""
    # Whole sentences, since the figure and its period tend to stand at the end.
    while sentences and len(lead) < 0.7 * _LEAD_CHARACTERS:
        if lead and len(lead) + len(sentences[0]) > 1.2 * _LEAD_CHARACTERS:
            return f"{lead} {sentences[0]}"[:_LEAD_CHARACTERS], sentences
        lead = f"{lead} {sentences.pop(0)}"
    return lead[: int(1.2 * _LEAD_CHARACTERS)], sentences
