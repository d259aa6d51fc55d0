import pytest

from tests.support.command import Denyut
from tests.support.dashboard import known_news, served, store


@pytest.fixture(scope="session")
def shelf(tmp_path_factory):
    """The known news, for tests that change nothing."""
    denyut = Denyut(tmp_path_factory.mktemp("shelf"))
    store(denyut, known_news())
    return denyut


@pytest.fixture(scope="session")
def shelf_api(shelf):
    with served(shelf) as client:
        yield client
