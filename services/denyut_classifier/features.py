"""TF-IDF features: words, word pairs and character n-grams, each known by a 32-bit hash.

Hashes keep the publishers' words out of the model file, and let numpy do the counting for a whole
batch at once. There is no stop list: the usual ones drop "naik" and "tidak".
"""

import re
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, vstack

from denyut_classifier.sentences import lead, opening_and_periods

Hashes = NDArray[np.uint32]
Indices = NDArray[np.int64]

# A key's top three bits name its block. Each block is scaled to this length.
_LEAD_WORDS, _LEAD_CHARACTERS, _TITLE_WORDS, _TITLE_GAPS, _BODY_WORDS = range(5)
_BLOCK_LENGTHS = np.array([0.8, 1.0, 0.5, 0.5, 0.5])
_BLOCK_MIN_DOCUMENTS = np.array([2, 2, 2, 2, 4])
_HASH_BITS = 29

_TITLE_CHARACTERS = 400
_TOKEN = re.compile(r"[a-z]{1,30}|\d+|[%?]")
_CHUNK = 1000


class Document(NamedTuple):
    title: str
    text: str = ""


@dataclass(frozen=True)
class Vectorizer:
    keys: Hashes
    idf: NDArray[np.float32]

    @classmethod
    def fit(cls, documents: Sequence[Document]) -> Self:
        seen = np.concatenate([_count(chunk)[1] for chunk in _chunks(documents)])
        keys, frequency = np.unique(seen, return_counts=True)
        common = frequency >= _BLOCK_MIN_DOCUMENTS[keys >> _HASH_BITS]
        idf = np.log((1 + len(documents)) / (1 + frequency[common])) + 1
        return cls(keys[common], idf.astype(np.float32))

    def transform(self, documents: Sequence[Document]) -> csr_array:
        return vstack([self._weigh(chunk) for chunk in _chunks(documents)], format="csr")

    def _weigh(self, documents: Sequence[Document]) -> csr_array:
        rows, keys, counts = _count(documents)
        columns = np.searchsorted(self.keys, keys).clip(max=len(self.keys) - 1)
        known = self.keys[columns] == keys
        rows, columns, blocks = rows[known], columns[known], keys[known] >> _HASH_BITS
        weights = (1 + np.log(counts[known])) * self.idf[columns]
        groups = rows * len(_BLOCK_LENGTHS) + blocks
        weights *= _BLOCK_LENGTHS[blocks] / np.sqrt(np.bincount(groups, weights**2))[groups]
        starts = np.searchsorted(rows, np.arange(len(documents) + 1))
        return csr_array(
            (weights.astype(np.float32), columns.astype(np.int32), starts.astype(np.int32)),
            shape=(len(documents), len(self.keys)),
        )


def _chunks(documents: Sequence[Document]) -> Iterator[Sequence[Document]]:
    return (documents[start : start + _CHUNK] for start in range(0, len(documents), _CHUNK))


def _count(documents: Sequence[Document]) -> tuple[Indices, Hashes, Indices]:
    """Row, key and count of every feature, sorted by row and then key."""
    # With no title, the start of the text stands in for one.
    headings = [title[:_TITLE_CHARACTERS] or text[:120] for title, text in documents]
    titles = _Words(headings)
    leads = _Words([f"{title[:_TITLE_CHARACTERS]} {lead(text)}" for title, text in documents])
    bodies = _Words([opening_and_periods(text) for _, text in documents])
    blocks = {
        _LEAD_WORDS: (leads.singles(), leads.pairs(1)),
        _LEAD_CHARACTERS: (leads.character_grams(),),
        _TITLE_WORDS: (titles.singles(), titles.pairs(1)),
        _TITLE_GAPS: (titles.pairs(2), titles.pairs(3), titles.pairs(4)),
        _BODY_WORDS: (bodies.singles(), bodies.pairs(1)),
    }
    packed = [
        rows << 32 | block << _HASH_BITS | (hashes >> 32 - _HASH_BITS).astype(np.int64)
        for block, parts in blocks.items()
        for rows, hashes in parts
    ]
    features, counts = np.unique(np.concatenate(packed), return_counts=True)
    return features >> 32, features.astype(np.uint32), counts


class _Words:
    """The words of many texts in one array, beside the number of the text that each is from."""

    def __init__(self, texts: Sequence[str]) -> None:
        tokens = [_TOKEN.findall(text.lower()) for text in texts]
        self._words = [word for words in tokens for word in words]
        self._rows = np.repeat(np.arange(len(texts), dtype=np.int64), list(map(len, tokens)))
        self._hashes = np.fromiter(map(_word_hash, self._words), np.uint32, len(self._words))

    def singles(self) -> tuple[Indices, Hashes]:
        return self._rows, self._hashes

    def pairs(self, gap: int) -> tuple[Indices, Hashes]:
        same_text = self._rows[:-gap] == self._rows[gap:]
        mixed = (self._hashes[:-gap] * np.uint32(0x9E3779B1) + self._hashes[gap:])[same_text]
        return self._rows[gap:][same_text], mixed

    def character_grams(self) -> tuple[Indices, Hashes]:
        grams = list(map(_gram_hashes, self._words))
        sizes = np.fromiter(map(len, grams), np.int64, len(grams)) // 4
        return np.repeat(self._rows, sizes), np.frombuffer(b"".join(grams), np.uint32)


def _shape(word: str) -> str:
    """A figure's value says little, and a year would tie the model to its training period."""
    return ("0000" if len(word) == 4 else "0") if word.isdigit() else word


@lru_cache(maxsize=100_000)
def _word_hash(word: str) -> int:
    return zlib.crc32(_shape(word).encode())


@lru_cache(maxsize=100_000)
def _gram_hashes(word: str) -> bytes:
    padded = f" {_shape(word)} ".encode()
    grams = (padded[at : at + size] for size in (3, 4, 5) for at in range(len(padded) - size + 1))
    return np.fromiter(map(zlib.crc32, grams), np.uint32).tobytes()
