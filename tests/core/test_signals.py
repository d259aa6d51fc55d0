from collections import Counter
from datetime import date, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from denyut.alerts import alerts_due
from denyut.sectors import SECTORS, WEIGHTS
from denyut.signals import compute_signals
from denyut.stores import Cell
from denyut.windows import Window

TODAY = date(2026, 5, 20)


def votes(sector, up=0, down=0, ago=0, outlet="koran", timing="actual"):
    day = TODAY - timedelta(days=ago)
    return Counter(
        {
            Cell(day, outlet, sector, "up", timing): up,
            Cell(day, outlet, sector, "down", timing): down,
        }
    ) + collected(1, ago)


def collected(days=60, ago=0):
    return Counter(
        Cell(TODAY - timedelta(days=ago + back), "koran", "", "neutral", "") for back in range(days)
    )


def signals(counts, window="30d", timing=None):
    return {one.sector: one for one in compute_signals(counts, Window.parse(window), TODAY, timing)}


def test_the_rows_are_the_17_sectors_then_all_and_gdp():
    assert " ".join(signals({})) == "A B C D E F G H I J K L MN O P Q RSTU ALL GDP"
    assert sum(WEIGHTS.values()) == pytest.approx(1)


@pytest.mark.parametrize(("window", "days"), [("1d", 1), ("7d", 7), ("45", 45), ("quarter", 50)])
def test_a_window_ends_with_its_day_and_holds_exactly_its_days(window, days):
    counts = sum((votes("C", up=1, ago=ago) for ago in range(-3, 100)), Counter())
    assert signals(counts, window)["C"].up == days


@given(st.integers(0, 300), st.integers(1, 300))
def test_the_interval_is_wilsons(up, down):
    signal = signals(votes("C", up, down))["C"]
    wilson = binomtest(up, up + down).proportion_ci(method="wilson")
    assert signal.balance == pytest.approx((up - down) / (up + down), abs=1e-6)
    assert (signal.low, signal.high) == pytest.approx(
        (2 * wilson.low - 1, 2 * wilson.high - 1), abs=1e-4
    )


@pytest.mark.parametrize(
    ("counts", "status"),
    [
        (Counter(), "not_collected"),
        (collected(), "no_news"),
        (collected() + votes("F", 0, 7), "too_little_news"),
        (votes("F", 0, 50), "too_little_history"),
        (collected() + votes("F", 43, 7), "normal"),
        (collected() + votes("F", 25, 25), "below_normal"),
        (collected() + votes("F", 300, 0), "above_normal"),
    ],
)
def test_status_on_day_one_rests_on_the_shipped_normal(counts, status):
    signal = signals(counts)["F"]
    assert signal.status == status
    assert (signal.balance is None) == (status in ("not_collected", "no_news"))


def test_a_gloomier_outlet_joining_the_mix_is_no_downturn():
    past = votes("K", 900, 100, ago=60, outlet="ceria") + votes(
        "K", 200, 800, ago=60, outlet="muram"
    )
    now = votes("K", 9, 1, outlet="ceria") + votes("K", 20, 80, outlet="muram")
    assert signals(collected() + past + now)["K"].status == "normal"
    assert (
        signals(collected() + past + votes("K", 29, 81, outlet="ceria"))["K"].status
        == "below_normal"
    )


def test_plans_are_shown_apart_and_can_be_cut_out():
    counts = votes("C", 5, 1, timing="forward") + votes("C", 1, 4)
    both, actual = signals(counts)["C"], signals(counts, timing="actual")["C"]
    assert (both.up, both.down, both.forward_up, both.forward_down) == (6, 5, 5, 1)
    assert (actual.up, actual.down) == (1, 4)


def test_with_plenty_of_news_gdp_weights_sectors_by_their_share():
    counts = sum((votes(code, up=10**5) for code in SECTORS if code != "C"), votes("C", down=10**5))
    gdp = signals(counts + votes("ALL", down=10**6))["GDP"]
    assert gdp.balance == pytest.approx(1 - 2 * WEIGHTS["C"], abs=1e-3)
    assert (gdp.up, gdp.down) == (16 * 10**5, 10**5)


def test_one_vote_cannot_swing_a_sectors_weight():
    rest = votes("F", 60, 20) + votes("K", 60, 20)
    up, down = (signals(rest + votes("C", *one))["GDP"].balance for one in ((1, 0), (0, 1)))
    assert 0 < up - down < 2 * WEIGHTS["C"] / 6


class TestAlerts:
    STEADY = sum((votes("F", 3, ago % 2, ago) for ago in range(-40, 120)), Counter())

    def follow(self, counts, days):
        latest, sent = {}, []
        for ahead in days:
            for _ in range(3):
                for alert in list(alerts_due(counts, TODAY + timedelta(days=ahead), latest)):
                    latest[alert.sector] = alert
                    sent.append((ahead, alert.sector, alert.state))
        return [(ahead, state) for ahead, sector, state in sent if sector == "F"]

    def test_a_turn_is_raised_once_and_cleared_once(self):
        slump = sum((votes("F", down=12, ago=-ahead) for ahead in (0, 1)), Counter())
        sent = self.follow(self.STEADY + slump, range(-5, 40))
        assert [state for _, state in sent] == ["raised", "cleared"]
        assert sent[0][0] in (0, 1)

    def test_steady_news_raises_nothing(self):
        assert self.follow(self.STEADY, range(30)) == []

    @pytest.mark.parametrize("ago", [12, 100])
    def test_a_turn_that_a_backfill_uncovers_is_not_sent(self, ago):
        assert self.follow(self.STEADY + votes("F", down=200, ago=ago), [0]) == []

    def test_a_long_slump_that_is_backfilled_newest_first_is_not_sent(self):
        counts = Counter()
        for ago in range(45):
            counts += votes("F", down=5, ago=ago)
            assert self.follow(counts, [0]) == []

    def test_a_stopped_scraper_does_not_clear_an_alert(self):
        good = sum((votes("F", up=10, ago=ago) for ago in range(7, 120)), Counter())
        bad = sum((votes("F", 1, 4, ago) for ago in range(7)), Counter())
        assert [state for _, state in self.follow(good + bad, range(-7, 60))] == ["raised"]
