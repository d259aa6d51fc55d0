"""The linear SVM at work. Its file is plain arrays: no pickle, and no scikit-learn to read it."""

import zipfile
import zlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from denyut.errors import InputError
from denyut.messages import KINDS, CleanArticle, Judgement
from denyut_classifier.answers import HEADS, OFF_TOPIC, Classes, Floats, Logits, judgements
from denyut_classifier.svm.features import Document, Vectorizer
from denyut_classifier.svm.head import Head

FILE_FORMAT = 1


@dataclass(frozen=True)
class SvmModel:
    name: str
    vectorizer: Vectorizer
    heads: Mapping[str, Head]

    @property
    def classes(self) -> Classes:
        return {name: head.classes for name, head in self.heads.items()}

    def judge(self, articles: Sequence[CleanArticle]) -> list[Judgement]:
        if not articles:
            return []
        logits, _ = self.logits(articles, lambda kinds: kinds.argmax(axis=1) != OFF_TOPIC)
        return judgements(articles, logits, self.classes, self.sentence_margins, self.name)

    def logits(
        self, articles: Sequence[CleanArticle], is_wanted: Callable[[Floats], NDArray[np.bool_]]
    ) -> tuple[Logits, list[int]]:
        """Every row's kind, and the other heads for the rows that `is_wanted` picks by that.

        Also gives those rows. Most of a general stream is off-topic, and needs no sector.
        """
        features = self.vectorizer.transform([Document(one.title, one.text) for one in articles])
        logits = {"kind": self.heads["kind"].logits(features)}
        rows = np.flatnonzero(is_wanted(logits["kind"]))
        wanted = features[rows]
        for name in self.heads.keys() - logits.keys():
            logits[name] = np.zeros((len(articles), len(self.heads[name].classes)))
            logits[name][rows] = self.heads[name].logits(wanted)
        return logits, rows.tolist()

    def sentence_margins(self, sentences: Sequence[str]) -> list[dict[str, float]]:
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
