"""Choosing the sentence that an analyst would quote."""

import math
import re
from collections.abc import Callable, Mapping, Sequence

from denyut.messages import MOVING, CleanArticle
from denyut_classifier.sentences import split_sentences

Margins = Callable[[Sequence[str]], Sequence[Mapping[str, float]]]
"""For each sentence, how strongly it reads as each kind."""

_CANDIDATES = 10
_SEARCHED_CHARACTERS = 4000
_LONGEST = 600
# In units of SVM margin: analysts want the sentence with the figure, and the lead is on topic.
_FIGURE_BONUS = 0.4
_LATENESS_PENALTY = 0.04
_FIGURE = re.compile(r"\d ?(?:%|persen|ribu|juta|miliar|triliun|ton|unit|orang)|Rp\.? ?\d", re.I)


def pick_evidence(
    articles: Sequence[CleanArticle], kinds: Sequence[str], margins_of: Margins
) -> list[str]:
    """The sentence that, read alone, most clearly has the article's kind; else the title."""
    evidence = [one.title or one.text.partition("\n")[0] for one in articles]
    candidates = [
        (row, position, sentence)
        for row, (article, kind) in enumerate(zip(articles, kinds, strict=True))
        if article.text and kind in (*MOVING, "price")
        for position, sentence in enumerate(split_sentences(article.text[:_SEARCHED_CHARACTERS]))
        if position < _CANDIDATES and sentence.count(" ") >= 4
    ]
    margins = margins_of([sentence for _, _, sentence in candidates]) if candidates else []
    best: dict[int, float] = {}
    for (row, position, sentence), margin in zip(candidates, margins, strict=True):
        score = margin[kinds[row]] - _LATENESS_PENALTY * position
        score += _FIGURE_BONUS * bool(_FIGURE.search(sentence))
        if score > best.get(row, -math.inf):
            best[row], evidence[row] = score, sentence
    return [sentence[:_LONGEST] for sentence in evidence]
