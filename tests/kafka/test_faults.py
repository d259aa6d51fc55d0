import pytest

from scripts.local_services import missing_programs
from tests.support.command import require
from tests.support.faults import run_with_faults
from tests.support.news import invented_rows


@pytest.mark.timeout(600)
def test_one_of_each_fault_leaves_the_counts_of_the_embedded_run(tmp_path):
    require(*missing_programs())

    found = run_with_faults(tmp_path, invented_rows(6000), fault_count=11, seed=1, say=print)

    assert len(found["faults"]) == 11
    assert sum(found["embedded"].values()) > 5000
    assert found["redis"] == found["embedded"]
    assert found["archive"] == found["embedded"]
    assert found["published_signals"] == found["embedded_signals"]
    assert found["dead"] == found["poisoned"]
    assert found["crashed"] == []
