"""Which provinces, regencies and cities an article concerns. docs/regions.md gives the rules."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from functools import cache, lru_cache, partial
from itertools import accumulate
from typing import Literal, NamedTuple

from denyut.errors import InputError
from denyut.messages import CleanArticle
from denyut.regions import NAMES, REGIONS, find_region, shipped_rows

_JAKARTA = "31"
_PAPUA = "94"
_LEAD_WORDS = 50
_BACKGROUND_FROM_WORD = 200
_EXCERPT_WORDS = 120
# A place is tagged once its mentions weigh this much.
_ENOUGH = 6
_IN_LEAD = 4
_IN_PASSING = 2
_ASIDE = 1
_MARKS = ',.()"“”:;/!?|'
_BLANKS = "-–—'‘’#"
_BRAND = re.compile(r"^(?:radar|tribun|kabar|detik)|(?:post?|news|ekspres)$")


def _shipped_words() -> dict[str, list[str]]:
    by_role: dict[str, list[str]] = defaultdict(list)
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
_NOT_AFTER, _SPEECH, _DAYS, _BIOGRAPHY = (
    frozenset(_WORDS[role]) for role in ("not_after", "speech", "day", "biography")
)
_SHORTENED = frozenset(("kab", "prov", "kec", "kel", "jl", "jln", "gg", "pt", "cv", "mr"))


# An ordinary name is also a word or a person ("Malang"). A shared one more often means something
# or somewhere else ("Batu Bara", "Kuningan").
_Kind = Literal["official", "alias", "ordinary", "shared", "user"]


class _Name(NamedTuple):
    codes: tuple[str, ...]
    """Every region so called. None, for a phrase that only looks like a place."""
    usual: tuple[str, ...]
    """Those that it means when no word such as "Kota" says which."""
    kind: _Kind


class _Mention(NamedTuple):
    codes: tuple[str, ...]
    weight: int
    sure: bool
    """If not, it counts only when something else points to the same province."""


_Weigh = Callable[[tuple[str, ...], list[str], int, int], int]
"""A mention's weight, from its codes, the words, and where among them it starts and ends."""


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
        host, _, path = (article.url or "").partition("//")[2].partition("/")
        # An untitled row often still has its headline in its address.
        headline = article.title or max(path.split("/"), key=len)
        mentions = self._mentions(headline, _headline_weight, prose=False)
        if article.text:
            weigh = partial(_body_weight, titled=bool(article.title))
            mentions += self._mentions(article.text, weigh, prose=True)
        home = _home(host, article.channel)
        dateline = self._dateline(article.dateline) if article.dateline else ()
        if not (mentions or home or dateline):
            return ()
        tags = _concerned(mentions, dateline, home)
        return tuple(sorted(tags.union([code[:2] for code in tags])))

    def _dateline(self, place: str) -> tuple[str, ...]:
        for codes, _, _ in self._mentions(f"di {place}", _headline_weight, prose=False):
            if _in_one_province(codes) and not codes[0].startswith(_JAKARTA):
                return codes
        return ()

    def _mentions(self, text: str, weigh: _Weigh, *, prose: bool) -> list[_Mention]:
        spaced = _spaced(text)
        words = spaced.lower().split()
        openings = self._openings
        if openings.isdisjoint(words):
            return []
        # Capitals prove nothing in a headline, nor in a text that is all in one case.
        cased = spaced.split() if prose and not (text.islower() or text.isupper()) else None
        mentions: list[_Mention] = []
        end = last_end = 0
        for start in [at for at, word in enumerate(words) if word in openings]:
            if start < end:
                continue
            name, length = self._longest_name(words, start)
            end = start + length
            reading = self._read(name, words, cased, start, end) if name and name.codes else None
            if not reading:
                continue
            codes, sure = reading
            weight = weigh(codes, words, start, end)
            if mentions and start - last_end <= 1 and words[last_end] != "dan":
                last = mentions[-1]
                if codes == last.codes:  # "Jawa Barat (Jabar)" is one mention.
                    weight = 0
                elif codes == (last.codes[0][:2],):  # "Klaten, Jawa Tengah" places an event.
                    mentions[-1] = last._replace(weight=last.weight * 3 // 2)
                    weight = min(weight, _ASIDE)
            mentions.append(_Mention(codes, weight, sure))
            last_end = end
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
                return codes, _in_one_province(codes)
            role = "locative"
        doubtful = name.kind in ("ordinary", "shared")
        lower_case = cased and cased[start].islower()
        if lower_case and name.kind != "user" and (doubtful or (end - start == 1 and not role)):
            return None
        if not doubtful:
            # Villages and districts all over the country are named after places elsewhere.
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
    if words[max(start - 3, 0) : start] == ["bank", "pembangunan", "daerah"]:
        return "bpd"
    return words[start - 1] if start else ""


def _in_one_province(codes: tuple[str, ...]) -> bool:
    return len({code[:2] for code in codes}) == 1


def _headline_weight(codes: tuple[str, ...], words: list[str], start: int, _: int) -> int:
    venue = start > 1 and words[start - 1] == "di" and words[start - 2] in _SPEECH
    return 0 if venue and codes == (_JAKARTA,) else _ENOUGH


def _body_weight(
    codes: tuple[str, ...], words: list[str], start: int, end: int, *, titled: bool
) -> int:
    """How strongly a mention in the body says that the story is about the place."""
    role = _ROLE_BEFORE.get(_word_before(words, start))
    # "... kata Menteri di Jakarta, Senin (4/5)" says only where someone spoke.
    spoken = not _SPEECH.isdisjoint(words[max(start - 20, 0) : start])
    dated = not _DAYS.isdisjoint(words[end : end + 4])
    excerpt = len(words) <= _EXCERPT_WORDS
    # Ministries, firms and courts sit in Jakarta, so national news names it all the time.
    if codes[0].startswith(_JAKARTA) and role not in _LEVELS and words[start] != "dki":
        if spoken or dated:
            return 0
        if codes == (_JAKARTA,) and (titled or not excerpt):
            return _ASIDE
    if excerpt:
        return _ENOUGH
    if (spoken and dated) or not _BIOGRAPHY.isdisjoint(words[max(start - 3, 0) : start]):
        return _ASIDE
    if start < _LEAD_WORDS:
        return _ENOUGH if role in ("regency", "city") or not titled else _IN_LEAD
    return _IN_PASSING if start < _BACKGROUND_FROM_WORD else _ASIDE


def _concerned(
    mentions: list[_Mention], dateline: tuple[str, ...], home: tuple[str, ...]
) -> set[str]:
    provinces = {code[:2] for code in (*home, *dateline)}
    provinces.update(mention.codes[0][:2] for mention in mentions if mention.sure)
    weights = _weights(mentions, provinces)
    tags = {code for code, weight in weights.items() if weight >= _ENOUGH}
    # A bureau in Surabaya also reports on its province, and on the regencies around it.
    tags.update([code for code in dateline if code in weights] or (() if tags else dateline))
    # A story on a province that names only one place in it is about that place too.
    for province in set(tags) or {code[:2] for code in home}:
        within = [code for code in weights if code[:2] == province != code]
        places = {REGIONS[code].bare_name for code in within}
        if len(places) == 1 and weights[within[0]] >= (_IN_PASSING if home else _IN_LEAD):
            tags.update(within)
    # Local outlets carry news from elsewhere too.
    tags.update([code for code in home if all(map(code.startswith, tags))])
    if any(code[0] == _PAPUA[0] and code[:2] != _PAPUA for code in tags):
        tags.discard(_PAPUA)  # "Papua" is also the land that holds six provinces.
    return tags


def _weights(mentions: list[_Mention], provinces: set[str]) -> Counter[str]:
    meant = [
        ([code for code in codes if code[:2] in provinces], weight) for codes, weight, _ in mentions
    ]
    named_alone = {codes[0] for codes, _ in meant if len(codes) == 1}
    weights: Counter[str] = Counter()
    for codes, weight in meant:
        # After "Kota Bogor", a bare "Bogor" is the city.
        for code in named_alone.intersection(codes) or codes:
            weights[code] += weight
    return weights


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
    for label in map(_key, (channel or "", *labels)):
        whole = _BRAND.sub("", label)
        # "medialampung" holds a name at one end. A short or ordinary one may be there by chance.
        ends = (end for cut in range(len(label), 4, -1) for end in (label[:cut], label[-cut:]))
        for part in (whole, *ends):
            name = names.get(part)
            if not name or not name.usual or name.kind == "shared":
                continue
            region = REGIONS[name.usual[0]]
            if part == whole or (name.kind != "ordinary" and region.province != _JAKARTA):
                # An outlet that is named after a city covers far more than the city.
                local = len(name.usual) == 1 and region.level == "regency"
                return (region.code if local else region.province,)
    return ()


@cache
def _shipped_names() -> dict[str, _Name]:
    regions = defaultdict(list)
    for code, names in NAMES.items():
        for key in set(map(_key, names)):
            regions[key].append(code)
    kinds: dict[str, _Kind] = {_key(names[0]): "official" for names in NAMES.values()}
    kinds |= {_key(name): "ordinary" for name in _WORDS["ordinary"]}
    kinds |= {_key(name): "shared" for name in _WORDS["shared"]}
    found = dict.fromkeys(map(_key, _WORDS["no_place"]), _Name((), (), "alias"))
    for key, codes in regions.items():
        # A bare "Jambi" is the province, which holds the city too.
        usual = codes[:1] if len(codes[0]) == 2 else codes
        found[key] = _Name(tuple(codes), tuple(usual), kinds.get(key, "alias"))
    return found


@cache
def _shipped_openings() -> frozenset[str]:
    phrases = (*_WORDS["no_place"], *(name for names in NAMES.values() for name in names))
    # "di" is mostly the preposition, and "Yogyakarta" is found without it.
    return frozenset(opening for phrase in phrases for opening in _openings(phrase)) - {"di"}


def _openings(name: str) -> Iterator[str]:
    """The keys of a name's first word, its first two words, and so on."""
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
