"""The stretches of days that signals are counted over."""

import re
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Self

MAX_DAYS = 36_500


@dataclass(frozen=True)
class Window:
    """A number of days, or with None the quarter so far."""

    days: int | None

    @classmethod
    def parse(cls, text: str) -> Self:
        text = text.strip().lower()
        if text == "quarter":
            return cls(None)
        if (match := re.fullmatch(r"(\d{1,6})d?", text)) and 1 <= int(match[1]) <= MAX_DAYS:
            return cls(int(match[1]))
        raise ValueError(f"{text!r} is neither 'quarter' nor a number of days, such as 30d")

    def first_day(self, last: date) -> date:
        if self.days is None:
            return last.replace(month=last.month - (last.month - 1) % 3, day=1)
        return last - timedelta(days=self.days - 1)

    def __str__(self) -> str:
        return "quarter" if self.days is None else f"{self.days}d"


DEFAULT_WINDOW = Window(30)
STANDARD_WINDOWS = (Window(7), DEFAULT_WINDOW, Window(90), Window(None))
