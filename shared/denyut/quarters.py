"""Calendar quarters, as analysts name them."""

import re
from calendar import monthrange
from dataclasses import dataclass
from datetime import date
from typing import Self

ROMAN_NUMERALS = ("I", "II", "III", "IV")

_YEAR = r"(?P<year>19\d\d|2\d\d\d)"
_NUMBER = r"(?:Q|TW|TRIWULAN|KUARTAL)[ .-]*(?P<number>[1-4]|IV|I{1,3})"
_SPELLINGS = (
    re.compile(rf"{_YEAR}[ /-]*{_NUMBER}", re.ASCII),
    re.compile(rf"{_NUMBER}[ /-]+{_YEAR}", re.ASCII),
)


@dataclass(frozen=True, order=True)
class Quarter:
    year: int
    number: int

    @classmethod
    def parse(cls, text: str) -> Self:
        for spelling in _SPELLINGS:
            if match := spelling.fullmatch(" ".join(text.upper().split())):
                number = match["number"]
                return cls(
                    int(match["year"]),
                    int(number) if number.isdigit() else ROMAN_NUMERALS.index(number) + 1,
                )
        raise ValueError(f"{text!r} is not a quarter, such as 2026Q2 or 'Triwulan II 2026'")

    @classmethod
    def of(cls, day: date) -> Self:
        return cls(day.year, (day.month + 2) // 3)

    @property
    def first_day(self) -> date:
        return date(self.year, 3 * self.number - 2, 1)

    @property
    def last_day(self) -> date:
        month = 3 * self.number
        return date(self.year, month, monthrange(self.year, month)[1])

    def in_indonesian(self) -> str:
        return f"Triwulan {ROMAN_NUMERALS[self.number - 1]} {self.year}"

    def __str__(self) -> str:
        return f"{self.year}Q{self.number}"
