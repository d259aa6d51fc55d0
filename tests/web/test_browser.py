"""The pages, in Debian's Chromium."""

import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.articles import judged
from tests.support.command import require
from tests.support.dashboard import known_news, offline, served, sheets, store

expect.set_options(timeout=20_000)

PAGES = ("overview", "evidence", "prices", "review", "downloads", "sources", "start")


@pytest.fixture(scope="module")
def browser():
    require("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@contextmanager
def visit(browser, api, path="", **options):
    """Fails on a script's error, a dialog, or a request to any other site."""
    home, faults = str(api.base_url.join("/")), []
    with browser.new_context(base_url=home, **options) as context:
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.on("dialog", faults.append)
        page.on("request", lambda sent: home in sent.url or faults.append(sent.url))
        page.goto(f"/{path}")
        yield page
    assert faults == []


def test_from_the_overview_to_a_correction_and_the_workbook(browser, denyut, api):
    store(denyut, known_news())
    with visit(browser, api, "#/overview?as_of=2026-05-31") as page:
        industry = page.get_by_role("row").filter(has_text="Industri")
        expect(industry.locator(".number")).to_have_text(["1", "1", "0,00"])
        expect(page.locator(".chart .scatterlayer .point").first).to_be_visible()

        industry.get_by_role("rowheader").get_by_role("link").click()
        expect(page.get_by_role("heading", level=3)).to_have_count(2)
        article = page.get_by_role("listitem").filter(has_text="Pesanan Kain Naik")
        article.get_by_role("button", name="Koreksi").click()
        article.get_by_label("Arah").select_option("down")
        article.get_by_role("button", name="Simpan").click()
        expect(article).to_contain_text("Dikoreksi")

        page.go_back()
        expect(industry.locator(".number")).to_have_text(["0", "2", "−1,00"])

        page.get_by_role("link", name="Unduh").click()
        expect(page.get_by_label("Triwulan")).to_have_value("2026Q2")
        with page.expect_download() as download:
            page.get_by_role("button", name="Unduh Excel").click()
        book = sheets(download.value.path().read_bytes())

    assert download.value.suggested_filename == "fenomena-2026Q2-nasional.xlsx"
    assert [(row[0], row[5]) for row in book["Berita"][1:]] == [
        *(("A1c", "Naik"), ("C4", "Turun"), ("C4", "Turun")),
        *(("F", "Naik"), ("G2", "Turun"), ("K1", "Naik")),
    ]


def test_the_overview_follows_new_news_in_english_and_by_keyboard(browser, denyut, api):
    store(denyut, known_news())
    with visit(browser, api, "#/overview?as_of=2026-05-31") as page:
        page.get_by_role("button", name="English").click()
        expect(page.get_by_role("heading", level=1)).to_have_text("Overview")
        page.locator("a.cell[tabindex='0']").focus()
        page.keyboard.press("ArrowDown")

        store(denyut, [judged("down", ["B2"], title="Produksi Batu Bara Turun")])
        expect(page.locator("#down-B")).to_have_text("1")

        page.keyboard.press("Enter")
        expect(page.get_by_role("heading", level=3)).to_have_text("Produksi Batu Bara Turun")


def test_the_review_queue_skips_nothing_and_a_date_can_be_typed(browser, denyut, api):
    store(denyut, [judged(title=f"Berita {at}", sureness=0.5 + at / 100) for at in range(30)])
    with visit(browser, api, "#/review", locale="en-US") as page:
        for left in (29, 28):
            page.get_by_role("button", name="Sudah benar").first.click()
            expect(page.locator("#tally")).to_have_text(f"{left} berita")
        page.get_by_role("link", name="Berikutnya").click()
        expect(page.get_by_role("heading", level=3).first).to_have_text("Berita 25")

        page.get_by_label("Terbit dari").press_sequentially("06152026", delay=50)
        page.keyboard.press("Enter")
        expect(page.locator("#tally")).to_have_text("0 berita")
        expect(page.get_by_label("Terbit dari")).to_have_value("2026-06-15")


def test_news_stays_text_in_the_page(browser, denyut, api):
    markup = "<img src=x onerror=alert(1)>"
    hostile = judged(title="A", url="javascript:alert(1)").model_copy(
        update=dict.fromkeys(("title", "text", "evidence", "outlet"), markup)
        | {"url": "javascript:alert(1)"}
    )
    store(denyut, [hostile])
    with visit(browser, api, "#/evidence") as page:
        page.get_by_role("button", name="Baca").click()
        expect(page.locator(".text")).to_have_text(markup)
        expect(page.get_by_role("heading", level=3)).to_have_text(markup)
        expect(page.locator(".article img, .article a")).to_have_count(0)


@pytest.mark.parametrize("width", [360, 1280])
def test_every_page_fits_its_screen(browser, shelf_api, width):
    with visit(browser, shelf_api, viewport={"width": width, "height": 800}) as page:
        for name in PAGES:
            page.goto(f"/?{name}#/{name}")
            expect(page.get_by_role("heading", level=1)).to_be_visible()
            assert page.evaluate("document.documentElement.scrollWidth") <= width, name


def test_a_first_visit_logs_in_and_uploads_a_file(browser, denyut, tmp_path):
    token = "a-secret-of-some-length"
    (tmp_path / "berita.csv").write_text("judul,tanggal\nPenjualan Mobil Naik,2026-05-10")
    env = offline(tmp_path) | {"DENYUT_WEB_TOKEN": token}
    with served(denyut, env=env) as api, visit(browser, api) as page:
        page.get_by_label("Token").fill(token)
        page.keyboard.press("Enter")
        expect(page.get_by_label("Provinsi")).to_be_visible()

        page.get_by_label("Berkas", exact=True).set_input_files(tmp_path / "berita.csv")
        page.get_by_role("button", name="Unggah").click()
        expect(page.get_by_text("Selesai")).to_be_visible()

        page.get_by_role("link", name="Ringkasan").click()
        expect(page.locator("#up-G")).to_have_text("1")
