from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from denyut.clock import WIB
from denyut.dates import DateOrder, parse_time, settle_order
from denyut.errors import InputError


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Sabtu, 10 Des 2022 13:19 WIB", "2022-12-10 13:19"),
        ("Minggu, 05 Nop 2023 00:30 WITA", "2023-11-04 23:30"),
        ("Jum'at, 1 AGUSTUS 2025 pukul 01.15 WIT", "2025-07-31 23:15"),
        ("Senin, 28 April 2025 / 20:46 WIB", "2025-04-28 20:46"),
        ("  1 Januari 2019 · 19:25 WIB ", "2019-01-01 19:25"),
        ("Selasa 16 Jun 2015, 14:05 WIB", "2015-06-16 14:05"),
        ("Kompas.com - 30/01/2021, 11:11 WIB", "2021-01-30 11:11"),
        ("2022-12-10WIB13:19:56", "2022-12-10 13:19"),
        ("2026-03-31T17:00:00Z", "2026-04-01 00:00"),
        ("2026-03-31T23:30:00.250-05:00", "2026-04-01 11:30"),
        ("Thu, 05 Nov 2015 14:56:43 +0000", "2015-11-05 21:56"),
        ("Thu, 05 Nov 2015 14:56:43 GMT", "2015-11-05 21:56"),
        ("2022/12/10 13:19:56", "2022-12-10 13:19"),
        ("January 31, 2024 12:05 AM", "2024-01-31 00:05"),
        ("31-Jan-24", "2024-01-31 00:00"),
        ("31.01.2024 7.05 pm", "2024-01-31 19:05"),
        ("19:25 WIB, 1 Mei 2019", "2019-05-01 19:25"),
        ("April 28th, 2025, 8:46 p.m.", "2025-04-28 20:46"),
        ("Mon Apr 28 23:46:00 +0000 2025", "2025-04-29 06:46"),
        ("20250428T134600Z", "2025-04-28 20:46"),
        ("2025-Apr-28 10.05.12", "2025-04-28 10:05"),
        ("20240131", "2024-01-31 00:00"),
        ("45322,5", "2024-01-31 12:00"),
        ("1670653196", "2022-12-10 13:19"),
        ("1670653196000", "2022-12-10 13:19"),
    ],
)
def test_a_date_is_read_as_jakarta_time(text, expected):
    assert f"{parse_time(text):%Y-%m-%d %H:%M%z}" == f"{expected}+0700"


@pytest.mark.parametrize(
    "text",
    ["", "2 bulan yang lalu", "31 Feb 2024", "2024-13-01", "Maret 2024", "2024", "1 Mei 12:30"],
)
def test_what_names_no_day_gives_none(text):
    assert parse_time(text) is None


@given(
    st.datetimes(datetime(1995, 1, 1), datetime(2090, 1, 1), timezones=st.just(WIB)),  # noqa: DTZ001
    st.sampled_from(["%Y-%m-%dT%H:%M:%S%z", "%d/%m/%Y %H.%M.%S", "%a, %d %b %Y %I:%M:%S %p"]),
)
def test_a_written_time_reads_back(moment, form):
    assert parse_time(moment.strftime(form)) == moment.replace(microsecond=0)


@given(st.text("0123456789 /-.:+,TZmeiWIB", max_size=30))
def test_no_text_breaks_the_reader(text):
    moment = parse_time(text)
    assert moment is None or moment.utcoffset() == WIB.utcoffset(None)


@pytest.mark.parametrize(
    ("dates", "order"),
    [
        (["01/02/2024", "13/02/2024"], DateOrder.DAY_FIRST),
        (["1/2/2024", "10/21/2025 20:43", "31/02/2024"], DateOrder.MONTH_FIRST),
        (["Kamis, 05/11/2015 10:08 WIB"], DateOrder.DAY_FIRST),
        (["28 April 2025 pukul 10.15.12", "2025-04-28 10.05.12"], DateOrder.DAY_FIRST),
        (["03/03/2024", "2024-01-02"], DateOrder.DAY_FIRST),
    ],
)
def test_one_telling_date_settles_a_files_order(dates, order):
    assert settle_order(dates) is order


@pytest.mark.parametrize("dates", [["01/02/2024"], ["13/02/2024", "02/13/2024"]])
def test_an_order_that_cannot_be_settled_names_the_value_and_the_option(dates):
    with pytest.raises(InputError, match=rf"{dates[0]}.*--date-order"):
        settle_order(dates)
