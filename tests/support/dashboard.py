"""A running `denyut serve`, and a small archive whose labels are known."""

import io
from contextlib import contextmanager, suppress

import httpx
import openpyxl

from denyut.database import Database
from denyut_app.pipeline import record
from scripts.local_services import free_port
from tests.support.articles import judged
from tests.support.command import wait_for

MAY = {"as_of": "2026-05-31"}
COFFEE = "Produksi kopi di Kabupaten Lampung Barat naik 12 persen pada musim panen ini."
_LOOPBACK_ONLY = """
import socket, sys

def refuse(event, arguments):
    if event == "socket.getaddrinfo" and arguments[0] not in ("127.0.0.1", b"127.0.0.1"):
        raise socket.gaierror(socket.EAI_NONAME, "this test is offline")
    if event == "socket.connect" and arguments[1][0] != "127.0.0.1":
        raise OSError("this test is offline")

sys.addaudithook(refuse)
"""


@contextmanager
def served(denyut, *command, env=None):
    """Yields a client for the API. Its `base_url` ends in /api/."""
    port = free_port()
    process = denyut.start(*(command or ["serve"]), "--port", port, env=env)
    try:
        with httpx.Client(base_url=f"http://127.0.0.1:{port}/api/", timeout=60) as client:

            def answers():
                assert process.poll() is None
                with suppress(httpx.TransportError):
                    return client.get("status")

            wait_for(answers)
            yield client
    finally:
        process.terminate()
        process.wait()


def offline(folder):
    """Variables under which a command, and those that it starts, can reach nothing but loopback."""
    (folder / "offline").mkdir()
    (folder / "offline/sitecustomize.py").write_text(_LOOPBACK_ONLY)
    return {"PYTHONPATH": str(folder / "offline")}


def store(denyut, articles):
    with Database(denyut.data) as database:
        record(articles, database)


def known_news():
    return [
        judged("up", ["A1c"], title="Panen Kopi Melimpah", text=COFFEE, url="https://a.test/d-1/x"),
        judged("up", ["A1c"], title="Kopi Melimpah", text=COFFEE, date="2026-05-11", outlet="b"),
        judged("down", ["C4"], title="Pabrik Tekstil di Kota Semarang Tutup", sureness=0.55),
        judged("up", ["C4", "G2"], title="Pesanan Kain Naik", date="2026-05-12", basis="yoy"),
        judged("up", ["F"], "forward", title="Tol Baru Dibangun", date="2026-05-13", sureness=0.8),
        judged("price", ["A1b"], None, title="Harga Cabai di Lampung Naik", date="2026-05-14"),
        judged("neutral", ["K1"], None, title="Bank Gelar Rapat", date="2026-05-15"),
        judged("up", ["K1"], title="Laba Bank Naik pada Kuartal II-2026", date="2026-07-20"),
        judged("up", ["K1"], title="Laba Bank Naik pada Kuartal I-2026", date="2026-04-20"),
        judged("up", ["C4"], title="Foto Pabrik", url="https://a.test/foto/pabrik"),
    ]


def titles(api, **filters):
    answer = api.get("articles", params=filters)
    assert answer.status_code == 200, answer.text
    return [article["title"] for article in answer.json()["articles"]]


def id_of(api, search):
    [article] = api.get("articles", params={"search": search}).json()["articles"]
    return {"id": article["id"]}


def votes(api, **options):
    """By sector, up and down in May, where there are any."""
    *signals, _ = api.get("signals", params=MAY | options).json()
    return {one["sector"]: (one["up"], one["down"]) for one in signals if one["up"] + one["down"]}


def sheets(content):
    """By name, each sheet's rows."""
    book = openpyxl.load_workbook(io.BytesIO(content))
    return {sheet.title: list(sheet.values) for sheet in book}
