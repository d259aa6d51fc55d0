"""TF-IDF features: words, word pairs and character n-grams, each known by a 32-bit hash.

Hashes keep the publishers' words out of the model file, and let numpy do the counting for a whole
batch at once. There is no stop list: the usual ones drop "naik" and "tidak".
"""

import re
import zlib
from array import array
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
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
_ROW_BITS = 16
_CACHED_PIECES = 150_000
_LONGEST_CACHED_PIECE = 40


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
        # Common features recur in most documents, and are looked up once.
        starts = np.flatnonzero(np.diff(keys, prepend=~keys[:1]))
        found = np.searchsorted(self.keys, keys[starts]).clip(max=len(self.keys) - 1)
        found[self.keys[found] != keys[starts]] = -1
        columns = found.astype(np.int32).repeat(np.diff(starts, append=len(keys)))
        known = columns >= 0
        rows, columns, blocks = rows[known], columns[known], keys[known] >> _HASH_BITS
        weights = (1 + np.log(counts[known], dtype=np.float32)) * self.idf[columns]
        groups = rows * len(_BLOCK_LENGTHS) + blocks
        lengths = np.sqrt(np.bincount(groups, weights**2, len(documents) * len(_BLOCK_LENGTHS)))
        scales = np.tile(_BLOCK_LENGTHS, len(documents)) / lengths.clip(min=1)
        weights *= scales.astype(np.float32)[groups]
        places = rows.astype(np.int32), columns
        return csr_array((weights, places), shape=(len(documents), len(self.keys)))


def _chunks(documents: Sequence[Document]) -> Iterator[Sequence[Document]]:
    return (documents[start : start + _CHUNK] for start in range(0, len(documents), _CHUNK))


def _count(documents: Sequence[Document]) -> tuple[Indices, Hashes, Indices]:
    """Row, key and count of every feature, sorted by key, which makes the lookups fast."""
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
        (block << _HASH_BITS | hashes >> 32 - _HASH_BITS).astype(np.int64) << _ROW_BITS | rows
        for block, parts in blocks.items()
        for rows, hashes in parts
    ]
    features, counts = np.unique(np.concatenate(packed), return_counts=True)
    return features & (1 << _ROW_BITS) - 1, (features >> _ROW_BITS).astype(np.uint32), counts


class _Words:
    """The words of many texts in one array, beside the number of the text that each is from."""

    def __init__(self, texts: Sequence[str]) -> None:
        self._pieces = [text.lower().split() for text in texts]
        self._rows, self._hashes = self._hashed(_word_hashes)

    def singles(self) -> tuple[Indices, Hashes]:
        return self._rows, self._hashes

    def pairs(self, gap: int) -> tuple[Indices, Hashes]:
        same_text = self._rows[:-gap] == self._rows[gap:]
        mixed = (self._hashes[:-gap] * np.uint32(0x9E3779B1) + self._hashes[gap:])[same_text]
        return self._rows[gap:][same_text], mixed

    def character_grams(self) -> tuple[Indices, Hashes]:
        return self._hashed(_gram_hashes)

    def _hashed(self, hashes_of: Mapping[str, bytes]) -> tuple[Indices, Hashes]:
        texts = [b"".join(map(hashes_of.__getitem__, pieces)) for pieces in self._pieces]
        rows = np.repeat(np.arange(len(texts), dtype=np.int64), [len(one) // 4 for one in texts])
        return rows, np.frombuffer(b"".join(texts), np.uint32)


class _HashCache(dict[str, bytes]):
    """The hashes for a piece of text between spaces."""

    def __init__(self, parts_of: Callable[[bytes], Iterable[bytes]]) -> None:
        self._parts_of = parts_of

    def __missing__(self, piece: str) -> bytes:
        words = (_shape(word).encode() for word in _TOKEN.findall(piece))
        hashes = array(
            "I", map(zlib.crc32, chain.from_iterable(map(self._parts_of, words)))
        ).tobytes()
        if len(self) >= _CACHED_PIECES:
            self.clear()
        if len(piece) <= _LONGEST_CACHED_PIECE:
            self[piece] = hashes
        return hashes


def _shape(word: str) -> str:
    """A figure's value says little, and a year would tie the model to its training period."""
    return ("0000" if len(word) == 4 else "0") if word.isdigit() else word


def _grams(word: bytes) -> list[bytes]:
    padded = b" %b " % word
    return [padded[at : at + size] for size in (3, 4, 5) for at in range(len(padded) - size + 1)]


_word_hashes = _HashCache(lambda word: (word,))
_gram_hashes = _HashCache(_grams)
