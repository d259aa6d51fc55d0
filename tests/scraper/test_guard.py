"""Only this file's own mock sites are ever connected to. Other addresses are mere text."""

import asyncio
from dataclasses import replace

import pytest

from denyut.settings import Settings
from denyut_scraper.added import AddedSources
from denyut_scraper.failures import FetchError, NotPublicError
from denyut_scraper.fetcher import Fetcher
from denyut_scraper.guard import Guard, is_public
from denyut_scraper.sources import PublicSource, Source
from tests.support.sites import reply

GLOBAL = "93.184.216.34"


@pytest.mark.parametrize(
    "address", [GLOBAL, "2606:2800:220:1::1", f"::ffff:{GLOBAL}", f"64:ff9b::{GLOBAL}"]
)
def test_a_global_address_is_public_on_the_webs_ports_only(address):
    ports = [port for port in (0, 22, 80, 443, 6379, 8080) if is_public(address, port)]
    assert ports == [80, 443]


@pytest.mark.parametrize(
    "address",
    [
        *("127.0.0.1", "127.9.9.9", "0.0.0.0", "10.0.0.1", "172.16.0.1", "192.168.1.1"),
        *("169.254.0.1", "100.64.0.1", "192.0.0.100", "198.18.0.1", "224.0.1.1", "255.255.255.255"),
        *("::", "::1", "fe80::1", "fe80::1%eth0", "fc00::1", "fec0::1", "ff0e::1"),
        *("::ffff:10.0.0.1", "::10.0.0.1", "::ffff:0:10.0.0.1", "64:ff9b::10.0.0.1"),
        *(f"64:ff9b:1::{GLOBAL}", "2002:a00:1::", "2001::a00:1", "2001:db8::1"),
        *("2130706433", "0x7f.1", "0177.0.0.1", "127.1", "localhost", ""),
    ],
)
def test_any_other_address_is_not(address):
    assert not is_public(address, 80)


def on_any_port(address, port):
    """A mock's port would be refused by itself, and hide what becomes of its address."""
    return is_public(address, 80)


def answering(*addresses):
    async def look_up(host):
        return addresses

    return look_up


def fetch(rig, url, guard):
    async def get():
        async with Fetcher(Settings(), rig.memory, rig.clock, guard=guard) as fetcher:
            return await fetcher.get(PublicSource(name="a", feeds=[url]), url)

    return asyncio.run(get())


def test_a_local_site_is_refused_even_its_robots_txt(rig):
    with pytest.raises(NotPublicError):
        fetch(rig, f"{rig.site.address}/finance/rss", Guard(on_any_port))
    assert rig.site.requests == []


@pytest.mark.parametrize("scheme", ["http", "https"])
def test_a_name_that_turns_local_after_its_check_is_sent_nothing(rig, scheme):
    url = rig.site.address.replace("http", scheme)
    with pytest.raises(NotPublicError):
        fetch(rig, url, Guard(on_any_port, answering(GLOBAL)))
    assert rig.site.requests == []


def test_one_local_address_among_a_hosts_addresses_is_enough(rig):
    with pytest.raises(NotPublicError):
        fetch(rig, rig.site.address, replace(rig.guard, look_up=answering("127.0.0.1", "::1")))
    assert rig.site.requests == []


@pytest.mark.parametrize("path", ["/robots.txt", "/finance/rss"])
def test_a_redirect_is_checked_too(rig, path):
    inside = rig.another_site()
    rig.site.on(path, reply(302, location=f"{inside.address}/finance/rss"))
    source = PublicSource(name="a", feeds=[f"{rig.site.address}/finance/rss", inside.address])

    async def get():
        async with Fetcher(Settings(), rig.memory, rig.clock, guard=rig.guard) as fetcher:
            await fetcher.get(source, source.feeds[0])

    with pytest.raises(NotPublicError):
        asyncio.run(get())
    assert (rig.site.asked(path), inside.requests) == ([path], [])


def test_an_article_on_a_local_site_is_never_fetched(rig):
    inside = rig.another_site()
    item = f"<item><title>Panen Naik</title><link>{inside.address}/berita/1</link></item>"
    rig.site.on("/rss", reply(body=f'<rss version="2.0"><channel>{item}</channel></rss>'))
    hosts = [inside.address.removeprefix("http://")]
    rig.sources = [PublicSource(name="a", feeds=[f"{rig.site.address}/rss"], hosts=hosts)]
    rig.options = {"guard": rig.guard}
    scraper = rig.scraper()
    asyncio.run(scraper.run(once=True))
    assert scraper.progress()[0].outcomes["retried"]
    assert (inside.requests, rig.delivered) == ([], [])


def test_a_declared_sources_open_connection_is_not_lent_to_a_public_one(rig):
    def keep_open(request):
        request.protocol_version = "HTTP/1.1"
        reply(connection="keep-alive")(request)

    rig.site.on("/", keep_open)
    declared = Source(name="a", feeds=[f"{rig.site.address}/rss"])

    async def get_both():
        guard = Guard(on_any_port, answering(GLOBAL))
        async with Fetcher(Settings(), rig.memory, rig.clock, guard=guard) as fetcher:
            await fetcher.get(declared, declared.feeds[0])
            await fetcher.get(PublicSource.of(declared), declared.feeds[0])

    with pytest.raises(NotPublicError):
        asyncio.run(get_both())
    assert rig.site.asked("/") == ["/robots.txt", "/rss"]


@pytest.mark.parametrize(
    ("host", "address", "is_fetched"),
    [
        ("koran.test", GLOBAL, True),
        ("koran.test", "127.0.0.1", False),
        ("koran.test:8080", GLOBAL, False),
        ("0x7f.1", GLOBAL, False),
        ("2130706433", GLOBAL, False),
        ("0177.0.0.1", GLOBAL, False),
    ],
)
def test_a_local_proxy_is_used_but_only_for_public_hosts(
    rig, monkeypatch, host, address, is_fetched
):
    monkeypatch.setenv("HTTP_PROXY", rig.site.address)
    url, guard = f"http://{host}/finance/rss", Guard(look_up=answering(address))
    if is_fetched:
        assert fetch(rig, url, guard).status == 200
    else:
        with pytest.raises(FetchError):
            fetch(rig, url, guard)
    assert bool(rig.site.requests) is is_fetched


def test_whatever_a_running_scraper_is_handed_as_added_is_guarded(rig):
    declared, rig.sources = rig.sources, []
    rig.options = {"added": lambda: declared}
    rig.run_until(lambda: "not a public address" in rig.problems().get("listings", ""))
    assert rig.site.requests == []


def test_the_commands_reach_no_local_site_even_if_the_file_names_one(rig, denyut):
    assert "not a public" in denyut("sources", "add", rig.site.address, status=1).stderr
    assert not denyut.data.exists()
    AddedSources(denyut.data).add(rig.sources)
    [verdict] = denyut.records("sources", "check", "--source", "sample-finance", status=1)
    assert "not a public" in verdict["problems"][0]
    assert rig.site.requests == []
