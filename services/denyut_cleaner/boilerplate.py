"""Advert captions, links to other stories, teasers and credits, removed from plain text.

Some scrapers keep a paragraph a line and others join them all, so every rule has to find where
its boilerplate ends without taking the reporting that follows.
"""

import re
from collections.abc import Sequence

# Separate patterns, because one that begins with fixed text is searched for far faster.
_CAPTIONS = tuple(
    re.compile(pattern)
    for pattern in (
        r"ADVERTISEMENT",
        r"SCROLL TO (?:CONTINUE WITH|RESUME) CONTENT",
        r"\[Gambas:[^\]\n]{0,40}\]",
        r"\((?:Foto|Dok)[:.][^()\n]{0,100}\)",
        r"Cek Berita dan Artikel yang lain di(?: ?Google News)?",
        r"\nHalaman(?:\s\d+)+\sSelanjutnya(?:\n[^.A-Z\n]*\Z)?",
    )
)
_BYLINE = re.compile(
    r"\A(?:reporter|sumber|penulis) ?:.{0,160}?editor ?:.{0,60}?(?:\n|(?=kontan))", re.IGNORECASE
)
# What a paywall or a failed scrape leaves for a body. Kept, it would make one story of them all.
_PLACEHOLDER = re.compile(
    r"\b(?:silah?kan (?:berlangganan|login|masuk)|(?:artikel|konten|berita) (?:premium|eksklusif)"
    r"|khusus (?:untuk )?pelanggan|gagal (?:mengambil|memuat)|tidak (?:dapat diambil|ditemukan\W*$)"
    r"|javascript|access denied|not found|failed to|http ?error|client error|subscribe to)",
    re.IGNORECASE,
)
_LONGEST_PLACEHOLDER = 200
_INITIALS = re.compile(r"\((?<!\w\()[a-z]{2,5}/[a-z]{2,5}\)(?P<tags>[^.A-Z]{0,400})\Z")
_WHOLE_LINE = re.compile(
    r"[-–—_=*. ]{2,}|Halaman \d+ dari \d+|Baca [Jj]uga|(?i:copyright [©@].{0,80})"
    r"|[\"“]Detik ?Pagi, Jangan Tidur Lagi.{0,3}|.{0,100}Baca berita populer lainnya.{0,20}"
    r"|(?:\| )?(?:Editor|Pewarta|Penyunting|Penulis|Foto)[ |]*:.{0,70}"
    r"|Diadaptasi oleh.{0,90}|Video: .{0,120}"
    r"|(?:Saksikan|Ikuti terus|Nikmati terus) .*(?:detikPagi|detikSore|detikcom|20[dD]etik).*"
    r"|\*\)? ?(?:Tulisan ini merupakan opini|Penulis adalah peserta).*"
)

# A headline follows each of these.
_POINTER = re.compile(
    r"(?i:\b(?:baca|simak|lihat|tonton) juga ?:|\bmenarik dibaca ?:)"
    r"|(?:Simak|Tonton|Lihat|Saksikan|SIMAK|TONTON|LIHAT)"
    r"(?: ?[Jj]uga)? ?(?:[Vv]ideo|VIDEO|Live)(?:nya)?(?![a-z])(?: ?:)?"
    r"|(?:Baca|Simak|Tonton|Lihat|Saksikan) ?[Jj]uga(?= ?[\"'“‘A-Z])"
)
_QUOTED_HEADLINE = re.compile(
    r" ?(?:[\"“][^\n]{5,200}?[\"”]|['‘][^\n]{5,200}?['’])"
    r"(?: ?(?:di ?sini|selengkapnya)[:.]?|:|$|(?= [A-Z\"“]))"
)
_SENTENCE_END = re.compile(r"[a-z\d%)\"”]\.(?:$|[ \"”A-Z])")
_SMALL_WORD = re.compile(
    "(?:agar|akan|atas|atau|bagi|dalam|dan|dari|demi|dengan|di|hingga|jadi|karena|ke|oleh|pada|per"
    "|saat|sampai|sebagai|sejak|serta|sini|soal|tak|tentang|terhadap|untuk|usai|via|vs|yang)[,:]?"
)
_SENTENCE_OPENER = re.compile(
    '["“]|(?:Adapun|Berdasarkan|Kemudian|Menurut|Namun|Sebelumnya|Sedangkan|Selain|Sementara),?$'
)

# These are whole sentences.
_NOTICE = re.compile(
    r"(?:(?:Yuk|YUK),? [Ss]imak|Simak|Baca|Lihat|Cek|Klik|Selengkapnya|Lanjut|Berlanjut"
    r"|Bersambung|Artikel|Berita)[^.!?\n]{0,120}?"
    r"(?:(?i:halaman (?:selanjutnya|berikut(?:nya| ini)?))"
    r"|(?i:lengkapnya,? (?:klik )?di ?sini))[ .!:>]*"
    r"|(?:Artikel|Berita|Tulisan) ini (?:(?:telah|sudah|pertama kali)(?: lebih dulu)? "
    r"(?:tayang|naik|terbit|dimuat)|ditulis oleh)[^\n]{0,250}$"
    r"|(?:(?:Yuk,? s|S)imak (?:selengkapnya|informasinya|rangkumannya di ?detikcom)[.!]"
    r"|Baca beritanya dalam ?bahasa Inggris)"
)
_NEXT_PAGE_LINE = re.compile(
    r".{0,110}\b(?:di|baca|cek) halaman (?:selanjutnya|berikutnya)[ .!:>]*", re.I
)
# Every match of those three patterns holds one of these, which are far quicker to look for.
_HINTS = (
    *("simak", "tonton", "saksikan", "baca", "lihat j", "lihat v", "lihatj", "lihatv", "halaman"),
    *("lengkapnya", "artikel ini", "berita ini", "tulisan ini"),
)


def strip_boilerplate(text: str) -> str:
    if not text or (len(text) <= _LONGEST_PLACEHOLDER and _PLACEHOLDER.search(text)):
        return ""
    if byline := _BYLINE.match(text):
        text = text[byline.end() :]
    for caption in _CAPTIONS:
        text = caption.sub(" ", text)
    lowered = text.lower()
    hints = [hint for hint in _HINTS if hint in lowered]
    text = "\n".join(filter(None, [_strip_line(line, hints) for line in text.split("\n")]))
    initials = _INITIALS.search(text, max(len(text) - 420, 0))
    # After the writers' initials comes the list of tags, if anything. "(ton/ha) tahun ini" stays.
    if initials and (not initials["tags"] or text[initials.start() - 1] == "\n"):
        return text[: initials.start()].rstrip()
    return text


def _strip_line(line: str, hints: Sequence[str]) -> str:
    line = line.strip()
    if _WHOLE_LINE.fullmatch(line):
        return ""
    if hints and any(map(line.lower().__contains__, hints)):
        if _NEXT_PAGE_LINE.fullmatch(line) and not _SENTENCE_END.search(line.rstrip(" .")):
            return ""
        line = _NOTICE.sub(_unless_mid_sentence, _without_pointers(line))
        if not line.strip("'\"*_-:. "):
            return ""
    return " ".join(line.split()) if "  " in line else line.strip()


def _unless_mid_sentence(match: re.Match[str]) -> str:
    before = match.string[max(match.start() - 3, 0) : match.start()].rstrip()
    return match[0] if before[-1:].isalnum() or before.endswith(",") else " "


def _without_pointers(line: str) -> str:
    kept: list[str] = []
    position = 0
    while pointer := _POINTER.search(line, position):
        # A speaker may open a quotation with these words; a teaser has a colon or a headline.
        spoken = re.match(r" ?[a-z,]", line[pointer.end() : pointer.end() + 2])
        if spoken and not pointer[0].endswith(":") and (pointer.start() or len(line) > 120):
            kept.append(line[position : pointer.end()])
            position = pointer.end()
            continue
        kept += [line[position : pointer.start()], " "]
        position = _end_of_headline(line, pointer.end(), opens_line=pointer.start() < 2)
    return "".join((*kept, line[position:]))


def _end_of_headline(line: str, start: int, *, opens_line: bool) -> int:
    if quoted := _QUOTED_HEADLINE.match(line, start):
        return quoted.end()
    rest = line[start : start + 300]
    if len(rest) < 200 and not _SENTENCE_END.search(rest.removesuffix(".")):
        ordinary = [
            word for word in rest.split() if word.islower() and not _SMALL_WORD.fullmatch(word)
        ]
        if not rest.endswith((".", ",")) or (opens_line and len(ordinary) < 2):
            return len(line)
    # Headlines are in title case. The reporting resumes at a quotation, or with the last
    # capitalised word before the first ordinary lower-case one.
    resume = 0
    for word in re.finditer(r"\S+", rest):
        if resume and _SENTENCE_OPENER.match(word[0]):
            return start + word.start()
        if word[0][0].isupper():
            resume = word.start()
        elif word[0][0].islower() and not _SMALL_WORD.fullmatch(word[0]):
            break
    return start + resume
