"""The linear SVM at work. Its file is plain arrays: no pickle, and no scikit-learn to read it."""

import re
import zipfile
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, issparse

from denyut.errors import InputError
from denyut.messages import KINDS, MOVING, CleanArticle, Judgement
from denyut.sectors import sector_of
from denyut_classifier.features import Document, Vectorizer
from denyut_classifier.sentences import split_sentences

Floats = NDArray[np.float64]

FILE_FORMAT = 1
HEADS = ("kind", "sectors", "subsectors", "timing", "basis")

_DENSE_FROM = 0.11
_MAX_SECTORS = 3
_EVIDENCE_CANDIDATES = 10
_EVIDENCE_CHARACTERS = 600
# In units of SVM margin: analysts want the sentence with the figure, and the lead is on topic.
_FIGURE_BONUS = 0.4
_LATENESS_PENALTY = 0.04
_FIGURE = re.compile(r"\d ?(?:%|persen|ribu|juta|miliar|triliun|ton|unit|orang)|Rp\.? ?\d", re.I)


@dataclass(frozen=True)
class Head:
    """One SVM for each class, and the logistic map from their margins to probabilities."""

    classes: tuple[str, ...]
    steps: csr_array
    """Weights as multiples of `step_size`, a byte each: a row a feature, a column a class."""
    step_size: Floats
    intercept: Floats
    slopes: Floats
    offsets: Floats

    def margins(self, features: csr_array) -> Floats:
        products = features @ self._weights
        margins: Floats = products.toarray() if issparse(products) else products
        return margins * self.step_size + self.intercept

    def probabilities(self, features: csr_array, *, many_labels: bool = False) -> Floats:
        # Summed row by row, not by a matrix product, whose rounding depends on the batch.
        logits = (self.margins(features)[:, None, :] * self.slopes).sum(axis=2) + self.offsets
        odds: Floats = np.exp(logits.clip(-50, 50))
        return odds / (1 + odds if many_labels else odds.sum(axis=1, keepdims=True))

    def likeliest(self, chances: Floats) -> list[str]:
        return [self.classes[best] for best in chances.argmax(axis=1).tolist()]

    def only(self, columns: list[int]) -> "Head":
        """Some of the classes of a head whose classes are independent."""
        return Head(
            tuple(self.classes[column] for column in columns),
            self.steps[:, columns],
            self.step_size[columns],
            self.intercept[columns],
            self.slopes[np.ix_(columns, columns)],
            self.offsets[columns],
        )

    @cached_property
    def _weights(self) -> csr_array | NDArray[np.float32]:
        """Dense weights are much the faster, and are used wherever they waste little memory."""
        weights = self.steps.astype(np.float32)
        return weights.toarray() if weights.nnz >= _DENSE_FROM * np.prod(weights.shape) else weights

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        return {
            "classes": np.array(self.classes),
            "steps": self.steps.data.astype(np.int8),
            "columns": self.steps.indices.astype(np.uint8),
            "row_sizes": np.diff(self.steps.indptr).astype(np.uint8),
            "step_size": self.step_size,
            "intercept": self.intercept,
            "slopes": self.slopes,
            "offsets": self.offsets,
        }

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]]) -> Self:
        starts = np.concatenate(([0], arrays["row_sizes"])).cumsum(dtype=np.int32)
        steps = csr_array(
            (arrays["steps"], arrays["columns"].astype(np.int32), starts),
            shape=(len(starts) - 1, len(arrays["classes"])),
        )
        steps.check_format()
        numbers = (arrays[name] for name in ("step_size", "intercept", "slopes", "offsets"))
        return cls(tuple(arrays["classes"].tolist()), steps, *numbers)


@dataclass
class SvmModel:
    name: str
    vectorizer: Vectorizer
    heads: Mapping[str, Head]
    _subsector_heads: dict[str, Head] = field(default_factory=dict, init=False)

    def judge(self, articles: Sequence[CleanArticle]) -> list[Judgement]:
        if not articles:
            return []
        features = self.vectorizer.transform([Document(one.title, one.text) for one in articles])
        chances = {
            name: self.heads[name].probabilities(features) for name in ("kind", "timing", "basis")
        }
        kinds, timings, bases = (self.heads[name].likeliest(chances[name]) for name in chances)
        scores = chances["kind"].round(6).tolist()
        sectors = self._sectors(features, kinds)
        subsectors = self._subsectors(features, sectors)
        evidence = self._evidence(articles, kinds)
        return [
            Judgement.model_validate(
                {
                    "kind": kind,
                    "scores": dict(zip(KINDS, scores[row], strict=True)),
                    "sectors": sectors[row],
                    "subsectors": [subsectors.get((row, code), code) for code in sectors[row]],
                    "timing": timings[row] if kind in MOVING else None,
                    "basis": bases[row] if kind in MOVING else None,
                    "evidence": evidence[row],
                    "model": self.name,
                }
            )
            for row, kind in enumerate(kinds)
        ]

    def _sectors(self, features: csr_array, kinds: Sequence[str]) -> list[list[str]]:
        """The likeliest sector, and any other that is more likely than not."""
        head, sectors = self.heads["sectors"], [list[str]() for _ in kinds]
        rows = [row for row, kind in enumerate(kinds) if kind != "off_topic"]
        chances = head.probabilities(features[rows], many_labels=True)
        ranked = np.argsort(-chances, axis=1, kind="stable")[:, :_MAX_SECTORS].tolist()
        for row, chance, (main, *others) in zip(rows, chances.tolist(), ranked, strict=True):
            chosen = (main, *(other for other in others if chance[other] > 0.5))
            sectors[row] = [head.classes[column] for column in chosen]
        return sectors

    def _subsectors(
        self, features: csr_array, sectors: Sequence[Sequence[str]]
    ) -> dict[tuple[int, str], str]:
        """By row and sector, the likeliest of that sector's own sub-sectors."""
        found: dict[tuple[int, str], str] = {}
        for sector in {code for codes in sectors for code in codes}:
            head = self._subsector_head(sector)
            if head.classes:
                rows = [row for row, codes in enumerate(sectors) if sector in codes]
                best = head.likeliest(head.probabilities(features[rows], many_labels=True))
                found |= {(row, sector): code for row, code in zip(rows, best, strict=True)}
        return found

    def _subsector_head(self, sector: str) -> Head:
        if sector not in self._subsector_heads:
            head = self.heads["subsectors"]
            own = [at for at, code in enumerate(head.classes) if sector_of(code) == sector]
            self._subsector_heads[sector] = head.only(own)
        return self._subsector_heads[sector]

    def _evidence(self, articles: Sequence[CleanArticle], kinds: Sequence[str]) -> list[str]:
        """The sentence that, read alone, most clearly has the article's kind; else the title."""
        evidence = [one.title or one.text.partition("\n")[0] for one in articles]
        candidates = [
            (row, position, sentence)
            for row, (article, kind) in enumerate(zip(articles, kinds, strict=True))
            if article.text and kind in (*MOVING, "price")
            for position, sentence in enumerate(
                split_sentences(article.text[:4000])[:_EVIDENCE_CANDIDATES]
            )
            if sentence.count(" ") >= 4
        ]
        if candidates:
            sentences = [Document(sentence) for _, _, sentence in candidates]
            margins = self.heads["kind"].margins(self.vectorizer.transform(sentences)).tolist()
            best: dict[int, float] = {}
            for (row, position, sentence), margin in zip(candidates, margins, strict=True):
                score = margin[self.heads["kind"].classes.index(kinds[row])]
                score += _FIGURE_BONUS * bool(_FIGURE.search(sentence))
                score -= _LATENESS_PENALTY * position
                if score > best.get(row, -np.inf):
                    best[row], evidence[row] = score, sentence
        return [sentence[:_EVIDENCE_CHARACTERS] for sentence in evidence]

    def save(self, path: Path) -> None:
        arrays: dict[str, Any] = {
            "format": FILE_FORMAT,
            "name": self.name,
            "keys": self.vectorizer.keys,
            "idf": self.vectorizer.idf,
        }
        for name, head in self.heads.items():
            arrays |= {f"{name}.{part}": array for part, array in head.to_arrays().items()}
        # A run that is stopped must not leave half a model where a whole one was.
        partial = path.with_name(f"{path.name}.partial")
        with partial.open("wb") as file:
            np.savez_compressed(file, allow_pickle=False, **arrays)
        partial.replace(path)

    @classmethod
    def load(cls, path: Path) -> Self:
        try:
            with path.open("rb") as stream, np.lib.npyio.NpzFile(stream) as file:
                arrays = dict(file)
            if arrays["format"] != FILE_FORMAT:
                raise InputError(f"{path} is a model from a newer Denyut")
            heads = {
                name: Head.from_arrays(
                    {key.removeprefix(f"{name}."): array for key, array in arrays.items()}
                )
                for name in HEADS
            }
            return cls(str(arrays["name"]), Vectorizer(arrays["keys"], arrays["idf"]), heads)
        except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile, zlib.error) as error:
            raise InputError(f"{path} is damaged, or is not a Denyut model ({error})") from error
