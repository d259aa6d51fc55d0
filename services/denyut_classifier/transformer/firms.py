"""Telling the model what a firm does, since a headline often gives only its name or ticker."""

import csv
import re
from pathlib import Path

from denyut.sectors import sector_of

SHIPPED_FIRMS = Path(__file__).with_name("firms.csv")

# Plain words, which a pretrained encoder already knows, and not the codes.
_BUSINESS = {
    "A": "pertanian", "A1c": "perkebunan", "A1d": "peternakan", "A2": "kehutanan",
    "A3": "perikanan", "B": "tambang", "B1": "migas", "B2": "batu bara", "B3": "tambang logam",
    "C": "manufaktur", "C1": "kilang", "C2": "produsen makanan", "C3": "rokok", "C4": "tekstil",
    "C5": "sepatu", "C6": "kayu", "C7": "kertas", "C8": "kimia", "C9": "plastik", "C10": "semen",
    "C11": "baja", "C12": "elektronik", "C13": "mesin", "C14": "pabrik kendaraan", "C15": "mebel",
    "D": "listrik", "D2": "gas", "E": "air", "F": "konstruksi", "G": "perdagangan",
    "G1": "otomotif", "H": "transportasi", "H1": "kereta", "H3": "pelayaran", "H4": "feri",
    "H5": "maskapai", "H6": "logistik", "I": "hotel", "I2": "restoran", "J": "teknologi",
    "K": "bank", "K2": "asuransi", "K3": "pembiayaan", "K4": "sekuritas", "L": "properti",
    "MN": "jasa", "O": "pemerintah", "P": "pendidikan", "Q": "kesehatan", "RSTU": "hiburan",
}  # fmt: skip
_WORD = re.compile(r"\w+")
_MOST_HINTS = 3


class Firms:
    """A table with the columns `subsector`, `ticker` and `names`, the last separated by `|`."""

    def __init__(self, path: Path) -> None:
        self._by_first_word: dict[str, list[tuple[str, str]]] = {}
        with path.open(encoding="utf-8", newline="") as file:
            for row in csv.DictReader(file):
                business = _BUSINESS.get(row["subsector"]) or _BUSINESS[sector_of(row["subsector"])]
                for name in (row["ticker"], *row["names"].split("|")):
                    if first := _WORD.match(name):
                        self._by_first_word.setdefault(first[0], []).append((name, business))
        for names in self._by_first_word.values():
            names.sort(key=lambda pair: -len(pair[0]))

    def explain(self, text: str) -> str:
        """ "Laba ADRO Naik" becomes "Laba ADRO [batu bara] Naik", once for each business."""
        hints: dict[str, int] = {}
        end = 0
        for word in _WORD.finditer(text):
            # In a headline that is all capitals, "BUMI" and "RAJA" are words, and not tickers.
            if word.start() < end or word[0] not in self._by_first_word or _shouts(text, word):
                continue
            for name, business in self._by_first_word[word[0]]:
                after = word.start() + len(name)
                if text.startswith(name, word.start()) and not _WORD.match(text, after):
                    end = after
                    hints.setdefault(business, end)
                    break
        for business, place in reversed(list(hints.items())[:_MOST_HINTS]):
            text = f"{text[:place]} [{business}]{text[place:]}"
        return text


def _shouts(text: str, word: re.Match[str]) -> bool:
    return text[max(word.start() - 20, 0) : word.end() + 20].isupper()
