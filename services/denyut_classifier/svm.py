"""The linear SVM at work. Its file is plain arrays: no pickle, and no scikit-learn to read it."""

import zipfile
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array

from denyut.errors import InputError
from denyut.messages import KINDS, MOVING, CleanArticle, Judgement
from denyut.sectors import sector_of
from denyut_classifier.evidence import pick_evidence
from denyut_classifier.features import Document, Vectorizer
from denyut_classifier.head import Head

FILE_FORMAT = 1
HEADS = ("kind", "sectors", "subsectors", "timing", "basis")

_MAX_SECTORS = 3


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
        evidence = pick_evidence(articles, kinds, self._sentence_margins)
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

    def _sentence_margins(self, sentences: Sequence[str]) -> list[dict[str, float]]:
        features = self.vectorizer.transform([Document(sentence) for sentence in sentences])
        margins = self.heads["kind"].margins(features).tolist()
        return [dict(zip(KINDS, row, strict=True)) for row in margins]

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
