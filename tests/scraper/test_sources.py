import pytest

from denyut.errors import InputError
from denyut_scraper.listings import parse_listing
from denyut_scraper.scopes import BUILT_IN_KEYWORDS, keyword_scope
from denyut_scraper.sources import Source, load_sources
from tests.support.command import REAL_DATA, needs_real_data


def test_detiks_17_channels_are_built_in_and_a_file_can_add_to_them(tmp_path):
    path = tmp_path / "mine.toml"
    path.write_text('detik = true\n[sources.mine]\nfeeds = ["https://koran.test/rss"]')
    *built_in, mine = load_sources(path)
    assert (len(built_in), mine.name) == (17, "mine")
    assert sum(source.business is not None for source in built_in) == 10


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "declares no source"),
        ("[sources.a", "not TOML"),
        ("[sources.a]\nfeed = 'x'", "feed: Extra inputs"),
        ("[sources.a]\nfeeds = ['file:///etc/hosts']", "http"),
        ("[sources.a]\nindex = 'https://a.test/{page}'", "{year}"),
        ("[sources.a]\nfeeds = ['https://a.test/rss']\nbody = 'div['", "CSS selector"),
        ("[[source]]\nname = 'a'", "[sources.NAME]"),
    ],
)
def test_a_faulty_declaration_is_explained(tmp_path, text, words):
    (tmp_path / "s.toml").write_text(text)
    with pytest.raises(InputError) as error:
        load_sources(tmp_path / "s.toml")
    assert words in str(error.value)


@pytest.mark.parametrize(
    ("url", "allowed"),
    [
        ("https://www.koran.test/a", True),
        ("http://KORAN.test/a", True),
        ("https://bisnis.grup.test/a", True),
        ("https://lain.koran.test/a", False),
        ("https://bukangrup.test/a", False),
        ("https://koran.test.lain.test/a", False),
        ("https://koran.test:8080/a", False),
        ("https://koran.test@lain.test/a", False),
        ("ftp://koran.test/a", False),
    ],
)
def test_only_listed_hosts_are_allowed(url, allowed):
    source = Source(name="a", feeds=["https://koran.test/rss"], hosts=["*.grup.test"])
    assert source.allows(url) is allowed


def test_an_atom_feed_gives_links_with_their_times(rig):
    atom = b"""<feed xmlns="http://www.w3.org/2005/Atom"><entry><title>Panen &amp; Ekspor</title>
        <link href="/berita/panen"/><updated>2026-05-12T20:30:00Z</updated></entry></feed>"""
    [link] = parse_listing(atom, "https://koran.test/atom", rig.start).links
    assert (link.url, link.title) == ("https://koran.test/berita/panen", "Panen & Ekspor")
    assert link.published_at.isoformat() == "2026-05-13T03:30:00+07:00"


def test_a_general_sitemap_gives_only_its_recent_pages(rig):
    entries = "".join(
        f"<url><loc>https://koran.test/{day}</loc><lastmod>{day}</lastmod></url>"
        for day in ("2019-01-01", "2026-05-12")
    )
    [link] = parse_listing(
        f"<urlset>{entries}</urlset>".encode(), "https://koran.test/", rig.start
    ).links
    assert (link.url, link.published_at) == ("https://koran.test/2026-05-12", None)


@needs_real_data
def test_a_saved_antara_feed_is_read(rig):
    content = (REAL_DATA / "pages/other/antara-rss-2015.xml").read_bytes()
    links = parse_listing(content, "http://www.antaranews.com/rss", rig.start).links
    assert len(links) == content.count(b"<item>")
    assert all(link.title and link.published_at.year == 2015 for link in links)
    assert any(map(keyword_scope(BUILT_IN_KEYWORDS).wants, links))
