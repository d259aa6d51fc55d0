"""A third opinion on a full article's basis, from which phrases stand together in which sentence.

Few labelled rows are full articles, too few for the encoder to learn which of an article's
several periods belongs to its main figure.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np
from pydantic import BaseModel, FiniteFloat

from denyut.messages import BASES, CleanArticle
from denyut_classifier.answers import Floats
from denyut_classifier.sentences import split_sentences

_SEARCHED_CHARACTERS = 5000
_MONTH = "januari|februari|maret|april|mei|juni|juli|agustus|september|oktober|november|desember"
_QUARTER = "(?:kuartal|triwulan|q)[ -]?"
_COMPARISONS = {
    "yoy": r"yoy|y-on-y|year[ -]?on[ -]?year|tahunan"
    r"|(?:periode|bulan|kuartal|triwulan) (?:yang )?s(?:ama|erupa)",
    "last_year": r"(?:banding|dari|ketimbang)\w* .{0,40}(?:tahun (?:lalu|sebelumnya)|20\d\d)",
    "qtq": r"qtq|q-to-q|qoq|kuartalan|triwulanan|(?:kuartal|triwulan) sebelumnya"
    r"|quarter[ -](?:on|to)",
    "shorter": r"mtm|\bmom\b|bulanan|month[ -](?:on|to)|(?:bulan|pekan|minggu) (?:lalu|sebelumnya)"
    r"|hari (?:biasa|normal)",
    "cumulative": r"\bctc|c-to-c|ytd|year[ -]to[ -]date|kumulatif|bulan pertama|sembilan bulan"
    r"|(?:semester|paruh)[ -](?:i\b|1\b|pertama|satu)|tahun berjalan|\b(?:1h|h1|9m)"
    r"|januari(?: 20\d\d)? ?(?:-|–|—|hingga|sampai|s\.?d)",
}
_TIMES = {
    "until": r"(?:hingga|sampai|per) (?:dengan )?(?:akhir |bulan )?(?:\d+ )?"
    rf"(?:{_MONTH}|kuartal|triwulan)",
    "q1": rf"{_QUARTER}(?:i\b|1\b|pertama)|tiga bulan pertama",
    "q3": rf"{_QUARTER}(?:iii|3\b|ketiga)",
    "q2_or_q4": rf"{_QUARTER}(?:ii\b|iv\b|[24]\b|kedua|keempat)",
    "month": rf"(?:pada|di|selama|sepanjang) (?:bulan )?(?:{_MONTH})",
    "year": r"(?:pada|di|selama|sepanjang|tahun|akhir) (?:20\d\d|tahun (?:ini|lalu|depan))",
}
_SUBJECTS = {
    "stock": r"kredit|pembiayaan|\baset|dpk|outstanding|piutang|simpanan|npl|npf|kpr|kelolaan"
    r"|tabungan|pengguna|nasabah",
    "flow": r"laba|rugi|pendapatan|penjualan|premi|transaksi|produksi|ekspor|penerimaan|klaim"
    r"|volume|kontrak|penyaluran|penumpang|kunjungan",
    "rate": r"\d ?(?:%|persen)|kali lipat",
    "plan": r"target|proyeksi|prediksi|perkira|optimis|bidik|incar|\bakan\b",
    "move": r"naik|turun|tumbuh|ningkat|lonjak|anjlok|susut|rosot|lesat|koreksi|kontraksi",
}
_CUES = {name: re.compile(pattern) for name, pattern in (_COMPARISONS | _TIMES | _SUBJECTS).items()}
_WORD = re.compile(r"[a-z]{4,}|\d+,\d+")

ALWAYS = "always"
"""The cue that every article has, whose weights are the intercepts."""


class Cues(BaseModel):
    weights: dict[str, tuple[FiniteFloat, FiniteFloat, FiniteFloat, FiniteFloat]] = {}
    """For each cue, a weight for each basis."""

    def logits(self, articles: Sequence[CleanArticle]) -> Floats:
        logits = np.zeros((len(articles), len(BASES)))
        for row, article in enumerate(articles):
            known = [self.weights[cue] for cue in cues_of(article) if cue in self.weights]
            logits[row] = np.sum(known, axis=0)
        return logits


def cues_of(article: CleanArticle) -> list[str]:
    """Each view's cues, alone and in pairs, and the order in which periods are first named."""
    parts = (article.title, *split_sentences(article.text[:_SEARCHED_CHARACTERS]))
    sentences = [part[:_SEARCHED_CHARACTERS].lower() for part in parts]
    found = [_found_in(sentence) for sentence in sentences]
    periods = list(dict.fromkeys(cue for cues in found for cue in cues if cue not in _SUBJECTS))
    return [
        ALWAYS,
        *(f"first_{size}:{'>'.join(periods[:size])}" for size in (1, 2, 3)),
        *(f"order:{earlier}>{later}" for earlier, later in combinations(periods[:5], 2)),
        *(
            f"{view}:{'+'.join(together)}"
            for view, cues in _views(sentences, list(map(set, found)))
            for size in (1, 2)
            for together in combinations(sorted(cues), size)
        ),
    ]


def _found_in(sentence: str) -> list[str]:
    places = [(hit.start(), name) for name, cue in _CUES.items() if (hit := cue.search(sentence))]
    return [name for _, name in sorted(places)]


def _views(sentences: list[str], found: list[set[str]]) -> Iterator[tuple[str, set[str]]]:
    """The title comes first."""
    for view, end in (("title", 1), ("lead", 3), ("opening", 6), ("whole", None)):
        yield view, set().union(*found[:end])

    def place(at: int) -> str:
        return f"at_{min(at // 2, 4)}"

    def shared(at: int) -> int:
        return len(set(_WORD.findall(sentences[at])) & set(_WORD.findall(sentences[0])))

    if comparing := [at for at, cues in enumerate(found) if at and cues & _COMPARISONS.keys()]:
        yield "first_comparison", found[comparing[0]] | {place(comparing[0])}
        best = max(comparing, key=lambda at: shared(at) - 0.2 * at)
        yield "nearest_title", found[best] | found[0] | {f"shares_{min(shared(best), 4)}"}
    if figures := [at for at, cues in enumerate(found) if at and {"rate", "move"} <= cues]:
        yield "first_figure", found[figures[0]] | found[figures[0] - 1] | {place(figures[0])}
