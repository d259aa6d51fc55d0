import asyncio
import json
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from urllib.parse import parse_qs, urlsplit

import pytest
from prometheus_client import generate_latest

from denyut import metrics
from denyut.errors import InputError
from denyut.settings import Settings
from denyut_app.demo.setup import demo_sources
from denyut_app.notifications import Notifier
from denyut_app.watching import SourceWatch
from denyut_scraper.added import MAX_ADDED, AddedSources, sources_of
from denyut_scraper.logbook import read_health
from denyut_scraper.presets import detik_channel, presets
from denyut_scraper.sources import PublicSource, Source, load_sources
from tests.support.sites import reply

PROVINCES = [
    str(code)
    for code in (
        *range(11, 20),
        *(21, *range(31, 37), 51, 52, 53),
        *range(61, 66),
        *range(71, 77),
        *(81, 82, 91, 92, 94, 95, 96, 97),
    )
]


def outlet(name, **keys):
    return Source(name=name, **{"feeds": [f"https://{name}.test/rss"], **keys})


def names(sources):
    return [source.name for source in sources]


def test_every_province_has_antara_two_other_outlets_and_an_index(tmp_path):
    built_in, added = names(load_sources(None)), AddedSources(tmp_path)
    assert len(PROVINCES) == 38
    for province in PROVINCES:
        sources = presets(province)
        assert len(set(names(sources))) == len(sources) in (3, 4)
        assert sum("antaranews.com" in source.name for source in sources) == 1
        assert any(source.index for source in sources)
        assert detik_channel(province) in ([None] if province in ("31", "36") else built_in)
        added.add(sources)
        assert all(source in added.all() for source in sources)
    assert detik_channel("18") == "detik-sumbagsel"
    with pytest.raises(InputError, match="no province has the code '93'"):
        presets("93")


def test_tribuns_preset_walks_an_index_of_the_shape_that_other_scrapers_read(rig):
    articles = rig.publish(25, every_h=0.1, ending_h=-24)

    def index(request):
        query = parse_qs(urlsplit(request.path).query)
        page = int(query["page"][0])
        shown = articles[(page - 1) * 20 : page * 20] if query["date"] == ["2026-05-12"] else []
        cards = "".join(
            f'<li class="ptb15"><h4><a href="/bisnis">Bisnis</a></h4><h3 class="f16 fbo"><a href="{one.path}">{one.title}</a></h3></li>'
            for one in shown
        )
        reply(body=f'<ul class="lsi">{cards}</ul>')(request)

    rig.site.on("/index-news", index)
    [tribun] = [source for source in presets("18") if source.index]
    local = tribun.index.replace("https://lampung.tribunnews.com", rig.site.address)
    rig.sources = [Source(**{**dict(tribun), "index": local, "feeds": (), "hosts": ()})]
    rig.backfill(date(2026, 5, 12), date(2026, 5, 12))
    assert rig.whole() == list(range(1, 26))
    assert rig.coverage(tribun.name) == {12: "complete"}


def test_reading_or_removing_creates_nothing(tmp_path):
    added = AddedSources(tmp_path / "data")
    assert (added.all(), added.remove("a")) == ([], False)
    assert not (tmp_path / "data").exists()


def test_adding_again_changes_nothing_and_keeps_an_index(tmp_path):
    added, index = AddedSources(tmp_path), "https://a.test/{year}/{month}/{day}"
    added.add([outlet("a", index=index), outlet("b")])
    added.add([outlet("a"), outlet("b")])
    assert [(one.name, one.index) for one in added.all()] == [("a", index), ("b", None)]
    assert (added.remove("a"), added.remove("a"), names(added.all())) == (True, False, ["b"])


def test_adding_at_once_loses_none_and_too_many_adds_none(tmp_path):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda at: AddedSources(tmp_path).add([outlet(f"a{at}")]), range(12)))
    added = AddedSources(tmp_path)
    with pytest.raises(InputError, match="at most 200"):
        added.add([outlet(f"b{at}") for at in range(MAX_ADDED - 11)])
    assert len(added.all()) == 12


@pytest.mark.parametrize("content", [b"", b"[{", b"\xff\xfe", b'{"a": 1}', b'[{"name": "a"}]'])
def test_a_damaged_file_is_explained_and_not_overwritten(tmp_path, content):
    path = tmp_path / "added-sources.json"
    path.write_bytes(content)
    with pytest.raises(InputError, match=r"added-sources\.json is damaged"):
        AddedSources(tmp_path).add([outlet("a")])
    assert path.read_bytes() == content


def test_added_sources_follow_the_declared_ones_and_cannot_replace_them(tmp_path):
    AddedSources(tmp_path).add([outlet("koran"), outlet("detik-finance")])
    settings = Settings(data=tmp_path)
    assert sources_of(settings) == [*load_sources(None), PublicSource.of(outlet("koran"))]
    assert names(sources_of(settings, ["koran", "detik-bali"])) == ["detik-bali", "koran"]
    with pytest.raises(InputError, match=r"no source is named lain; .*koran"):
        sources_of(settings, ["lain"])


def test_a_running_scraper_follows_the_file_and_outlives_its_damage(rig, tmp_path, caplog):
    added, path = AddedSources(tmp_path), tmp_path / "added-sources.json"
    [local] = demo_sources(rig.site.address, ["lokal"])
    feed_only = Source(name="lokal", feeds=local.feeds)
    rig.options = {"added": added.all, "guard": rig.guard}
    rig.settings["poll_interval_s"] = 10
    rig.publish(1, channel="lokal")
    rig.publish(1, channel="lokal", section="olahraga")
    polls = {}

    def damage():
        polls["file"] = path.read_text()
        path.write_text("[{")
        rig.publish(1, channel="lokal")

    def remove():
        path.write_text(polls["file"])
        added.remove("lokal")

    def count_polls():
        polls.update({channel: len(rig.site.asked(channel)) for channel in ("lokal", "finance")})

    rig.run_until(
        lambda: rig.site.asked("finance"),
        lambda: added.add([feed_only]) or True,
        lambda: rig.whole() == [1, 2],
        lambda: damage() or True,
        lambda: rig.whole() == [1, 2, 3] and "is damaged" in caplog.text,
        lambda: remove() or True,
        lambda: "lokal" not in read_health(rig.memory),
        lambda: count_polls() or True,
        lambda: len(rig.site.asked("finance")) > polls["finance"] + 6,
    )
    # One request may have been on its way.
    assert len(rig.site.asked("lokal")) <= polls["lokal"] + 1


def test_a_source_that_was_there_at_the_start_is_dropped_with_its_metrics(rig, tmp_path):
    added = AddedSources(tmp_path)
    added.add(rig.sources)
    rig.sources, rig.options = added.all(), {"added": added.all, "guard": rig.guard}
    scraper = rig.scraper()
    watch = SourceWatch(scraper, rig.memory, Notifier(Settings(), rig.memory, "run"), rig.clock)

    def is_watched():
        watch.look()
        return b'source="sample-finance"' in generate_latest(metrics.SOURCE_FAILING)

    async def run():
        task = asyncio.create_task(scraper.run())
        for step, following in ((lambda: None, 1), (lambda: added.remove("sample-finance"), 0)):
            step()
            while len(scraper.progress()) != following:
                await asyncio.wait([task], timeout=0.02)
            assert is_watched() is bool(following)
        assert not task.done()
        task.cancel()
        await asyncio.wait([task])

    asyncio.run(asyncio.wait_for(run(), 30))


def test_the_commands_add_a_province_and_remove_an_outlet(denyut):
    records = denyut.records("sources", "add", "--province", "Lampung")
    assert [record["source"] for record in records if record["has_index"]] == [
        "lampung.tribunnews.com"
    ]
    denyut("sources", "remove", "lampost.co")
    kept = [one["name"] for one in json.loads((denyut.data / "added-sources.json").read_text())]
    assert kept == ["lampung.antaranews.com", "lampung.tribunnews.com", "lampung.viva.co.id"]
    assert (
        "choose from lampung.antara" in denyut("sources", "remove", "lampost.co", status=1).stderr
    )
    denyut("sources", "add", status=2)
