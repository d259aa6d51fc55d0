"""Which provinces, regencies and cities an article concerns. docs/regions.md gives the rules."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cache, lru_cache
from itertools import accumulate
from typing import Literal, NamedTuple

from denyut.errors import InputError
from denyut.messages import CleanArticle
from denyut.regions import NAMES, REGIONS, find_region, shipped_rows

_JAKARTA = "31"
_PAPUA = "94"
_LEAD_WORDS = 80
# A place is tagged once its mentions weigh this much. One in the title or the lead is enough.
_ENOUGH = 1.0
_IN_PASSING = 0.5
# Ministries, firms and courts sit in Jakarta, so national news names it all the time.
_JAKARTA_IN_PASSING = 0.25
_MARKS = ',.()"“”:;/!?|'
_BLANKS = "-–—'‘’#"


def _shipped_words() -> dict[str, list[str]]:
    by_role = defaultdict(list)
    for role, words in shipped_rows("region_words.csv"):
        by_role[role] += words.split("|")
    return by_role


_WORDS = _shipped_words()
_LEVELS = ("province", "regency", "city")
_ROLE_BEFORE = {
    word: role
    for role in (*_LEVELS, "locative", "district", "village", "not_before")
    for word in _WORDS[role]
}
_NOT_AFTER, _SPEECH, _DAYS = (frozenset(_WORDS[role]) for role in ("not_after", "speech", "day"))
_SHORTENED = frozenset(("kab", "prov", "kec", "kel", "jl", "jln", "gg", "pt", "cv", "mr"))


class _Name(NamedTuple):
    codes: tuple[str, ...]
    """Every region so called. None, for a phrase that only looks like a place."""
    usual: tuple[str, ...]
    """Those that it means when no word such as "Kota" says which."""
    kind: Literal["official", "alias", "ordinary", "shared", "user"]


class _Mention(NamedTuple):
    codes: tuple[str, ...]
    weight: float
    sure: bool
    """If not, it counts only when something else points to the same province."""


class RegionTagger:
    def __init__(self, aliases: Mapping[str, str] = {}) -> None:
        """`aliases` are the user's own names for regions, each with its code."""
        # Keys have no spaces, since "Tulang Bawang" is as often "Tulangbawang".
        self._names = dict(_shipped_names())
        self._openings = set(_shipped_openings())
        for alias, typed in aliases.items():
            if not any(map(str.isalnum, alias)):
                raise InputError(f"the alias '{alias}' for region {typed} needs a word in it")
            code, key = find_region(typed).code, _key(alias)
            others = self._names[key].codes if key in self._names else ()
            level = REGIONS[code].level
            kept = (other for other in others if REGIONS[other].level != level)
            self._names[key] = _Name((code, *kept), (code,), "user")
            self._openings.update(_openings(alias))

    def tag(self, article: CleanArticle) -> tuple[str, ...]:
        """The codes of the regions that it concerns, sorted. A regency brings its province."""
        mentions = self._mentions(article.title, prose=False)
        if article.text:
            mentions += self._mentions(article.text, prose=True)
        host = article.url.split("/", 3)[2] if article.url else article.outlet
        home = _home(host, article.channel)
        dateline = self._dateline(article.dateline) if article.dateline else ()
        if not (mentions or home or dateline):
            return ()

        provinces = {code[:2] for code in (*home, *dateline)}
        provinces.update(mention.codes[0][:2] for mention in mentions if mention.sure)
        weights = _weights(mentions, provinces)
        tags = _concerned(weights)
        # A bureau in Surabaya also reports on the province, and on the regencies around it.
        if not any(len(code) > 2 or code in tags for code in weights):
            tags.update(dateline)
        tags.update(code if code in weights else code[:2] for code in dateline)
        # Local outlets carry news from elsewhere too.
        for code in home:
            if all(code.startswith(tag) for tag in tags):
                tags.add(code)
        if any(code[0] == _PAPUA[0] and code[:2] != _PAPUA for code in tags):
            tags.discard(_PAPUA)  # "Papua" is also the land that holds six provinces.
        return tuple(sorted(tags.union([code[:2] for code in tags])))

    def _dateline(self, place: str) -> tuple[str, ...]:
        name = self._names.get(_key(place))
        if not name or len({code[:2] for code in name.usual}) != 1:
            return ()
        return () if name.usual[0].startswith(_JAKARTA) else name.usual

    def _mentions(self, text: str, *, prose: bool) -> list[_Mention]:
        spaced = _spaced(text)
        words = spaced.lower().split()
        openings = self._openings
        if openings.isdisjoint(words):
            return []
        # Capitals prove nothing in a headline, nor in a text that is all in one case.
        cased = spaced.split() if prose and not (text.islower() or text.isupper()) else None
        mentions = []
        end = 0
        for start in [at for at, word in enumerate(words) if word in openings]:
            if start < end:
                continue
            name, length = self._longest_name(words, start)
            end = start + length
            if name and name.codes and (reading := self._read(name, words, cased, start, end)):
                codes, sure = reading
                weight = _weight(codes, words, start, end) if prose else _ENOUGH
                mentions.append(_Mention(codes, weight, sure))
        return mentions

    def _longest_name(self, words: list[str], start: int) -> tuple[_Name | None, int]:
        found: tuple[_Name | None, int] = None, 0
        key = ""
        for at in range(start, len(words)):
            key += words[at]
            if key not in self._openings:
                break
            if key in self._names:
                found = self._names[key], at + 1 - start
        return found

    def _read(
        self, name: _Name, words: list[str], cased: list[str] | None, start: int, end: int
    ) -> tuple[tuple[str, ...], bool] | None:
        """The regions that a name means among its neighbours, and whether that is sure."""
        role = _ROLE_BEFORE.get(_word_before(words, start))
        if role == "not_before" or (end < len(words) and words[end] in _NOT_AFTER):
            return None
        if role in _LEVELS:
            if codes := tuple(code for code in name.codes if REGIONS[code].level == role):
                return codes, codes[0][:2] == codes[-1][:2]
            role = "locative"
        doubtful = name.kind in ("ordinary", "shared")
        lower_case = cased and cased[start].islower()
        if lower_case and name.kind != "user" and (doubtful or (end - start == 1 and not role)):
            return None
        if not doubtful:
            namesake = role == "village" or (role == "district" and name.kind == "official")
            return name.usual, name.kind == "user" or not namesake

        following, _ = self._longest_name(words, end + (words[end : end + 1] == [","]))
        if following and following.codes:
            province = following.codes[0][:2]
            if any(code[:2] == province for code in name.usual):
                return name.usual, False
            if name.kind == "shared" or province == _JAKARTA:
                return None  # "Kuningan, Jakarta Selatan", "Polres Metro Bekasi"
        if role == "locative":
            return name.usual, name.kind == "ordinary"
        opens_sentence = start == 0 or words[start - 1] in '."“'
        return (name.usual, False) if cased and not opens_sentence else None


def _word_before(words: list[str], start: int) -> str:
    if start > 1 and words[start - 1] == "." and words[start - 2] in _SHORTENED:
        return words[start - 2]
    return words[start - 1] if start else ""


def _weight(codes: tuple[str, ...], words: list[str], start: int, end: int) -> float:
    """How strongly a mention in the body says that the story is about the place."""
    in_jakarta = codes[0].startswith(_JAKARTA)
    # "... kata Menteri di Jakarta, Senin (4/5)" says only where someone spoke.
    if not _DAYS.isdisjoint(words[end : end + 6]):
        if in_jakarta:
            return 0
        if not _SPEECH.isdisjoint(words[max(start - 20, 0) : start]):
            return _IN_PASSING / 2
    if in_jakarta and _ROLE_BEFORE.get(_word_before(words, start)) not in _LEVELS:
        return _JAKARTA_IN_PASSING
    return _ENOUGH if start < _LEAD_WORDS else _IN_PASSING


def _weights(mentions: list[_Mention], provinces: set[str]) -> dict[str, float]:
    meant = [
        ([code for code in codes if code[:2] in provinces], weight) for codes, weight, _ in mentions
    ]
    named_alone = {codes[0] for codes, _ in meant if len(codes) == 1}
    weights: dict[str, float] = defaultdict(float)
    for codes, weight in meant:
        # After "Kota Bogor", a bare "Bogor" is the city.
        for code in named_alone.intersection(codes) or codes:
            weights[code] += weight
    return weights


def _concerned(weights: Mapping[str, float]) -> set[str]:
    return {code for code, weight in weights.items() if weight >= _ENOUGH}


@lru_cache(maxsize=1024)
def _home(host: str, channel: str | None) -> tuple[str, ...]:
    """The region that an outlet covers, if its address or its channel says."""
    names = _shipped_names()
    labels = host.lower().split(".")
    if labels[-2:] == ["go", "id"]:
        for label in labels:
            for suffix, level in (("kab", "regency"), ("kota", "city"), ("prov", "province")):
                if label.endswith(suffix) and (name := names.get(label.removesuffix(suffix))):
                    return tuple(code for code in name.codes if REGIONS[code].level == level)
    for label in (_key(channel or ""), *map(_key, labels)):
        # "radarlampung" and "jabarekspres" hold a name. A short one may be there by chance.
        parts = (part for cut in range(5, len(label)) for part in (label[:cut], label[-cut:]))
        for part in (label, *parts):
            name = names.get(part)
            if name and name.usual and name.kind != "shared":
                province = name.usual[0][:2]
                if part == label or (name.kind != "ordinary" and province != _JAKARTA):
                    return (province,)
    return ()


@cache
def _shipped_names() -> dict[str, _Name]:
    regions = defaultdict(list)
    for code, names in NAMES.items():
        for key in set(map(_key, names)):
            regions[key].append(code)
    official = {_key(names[0]) for names in NAMES.values()}
    ordinary, shared = (set(map(_key, _WORDS[role])) for role in ("ordinary", "shared"))
    found = dict.fromkeys(map(_key, _WORDS["no_place"]), _Name((), (), "alias"))
    for key, codes in regions.items():
        # A bare "Jambi" is the province, which holds the city too.
        usual = codes[:1] if len(codes[0]) == 2 else codes
        found[key] = _Name(
            tuple(codes),
            tuple(usual),
            "shared"
            if key in shared
            else "ordinary"
            if key in ordinary
            else "official"
            if key in official
            else "alias",
        )
    return found


@cache
def _shipped_openings() -> frozenset[str]:
    phrases = (*_WORDS["no_place"], *(name for names in NAMES.values() for name in names))
    return frozenset(opening for phrase in phrases for opening in _openings(phrase))


def _openings(name: str) -> Iterator[str]:
    return accumulate(_spaced(name).lower().split())


def _key(name: str) -> str:
    return "".join(_spaced(name).lower().split())


def _spaced(text: str) -> str:
    """The text, ready to be split into words and punctuation. Far faster than a pattern."""
    for mark in _MARKS:
        if mark in text:
            text = text.replace(mark, f" {mark} ")
    for blank in _BLANKS:
        if blank in text:
            text = text.replace(blank, " ")
    return text
