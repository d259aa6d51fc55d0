"""The 17 sectors of Indonesia's GDP, in the order that BPS prints them."""

import re
from typing import NamedTuple


class Sector(NamedTuple):
    name: str
    nominal_billion_idr: int


# Value added at current prices over 2022Q4-2023Q3, from BPS-Statistics Indonesia.
SECTORS = {
    "A": Sector("Agriculture", 2_576_114),
    "B": Sector("Mining", 2_335_011),
    "C": Sector("Manufacturing", 3_825_427),
    "D": Sector("Electricity, gas", 213_625),
    "E": Sector("Water, waste", 13_106),
    "F": Sector("Construction", 2_028_435),
    "G": Sector("Trade", 2_668_073),
    "H": Sector("Transport", 1_189_312),
    "I": Sector("Hotels, food", 514_698),
    "J": Sector("Communication", 867_024),
    "K": Sector("Finance", 854_880),
    "L": Sector("Real estate", 501_602),
    "MN": Sector("Business services", 373_640),
    "O": Sector("Government", 617_181),
    "P": Sector("Education", 579_744),
    "Q": Sector("Health", 249_106),
    "RSTU": Sector("Other services", 392_889),
}
ECONOMY_WIDE = "ALL"
GDP = "GDP"
VOTING_SECTORS = (*SECTORS, ECONOMY_WIDE)

_PARTS = {"A": 3, "B": 4, "C": 16, "D": 2, "G": 2, "H": 6, "I": 2, "K": 4}
SUBSECTORS = (
    *(f"{code}{part}" for code, parts in _PARTS.items() for part in range(1, parts + 1)),
    *(f"A1{letter}" for letter in "abcde"),
)

NAMES = {code: sector.name for code, sector in SECTORS.items()} | {
    ECONOMY_WIDE: "Economy-wide",
    GDP: "Weighted total",
}

_TOTAL = sum(sector.nominal_billion_idr for sector in SECTORS.values())
WEIGHTS = {code: sector.nominal_billion_idr / _TOTAL for code, sector in SECTORS.items()}


def sector_of(subsector: str) -> str:
    """The sector that a code belongs to: `C` for `C10`, `A` for `A1c`, `MN` for `MN`."""
    return re.split(r"\d", subsector, maxsplit=1)[0]
