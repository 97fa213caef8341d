import pytest

from outflank.agents.registry import TABLES_OF_2048
from outflank.agents.twenty48.tables import folder
from outflank.kernels import cache
from tests.twenty48.support import TINY


@pytest.fixture
def no_tables(tmp_path, monkeypatch):
    """A cache folder with the usual compiled kernels, and none of the user's tables."""
    for module in ("agents.twenty48.self_play", "agents.twenty48.adviser", "learning.tables"):
        cache.load(f"outflank.{module}")
    own = tmp_path / "cache"
    own.mkdir()
    for entry in cache.root().iterdir():
        if entry.name != TABLES_OF_2048:
            (own / entry.name).symlink_to(entry)
    monkeypatch.setenv(cache.CACHE_VARIABLE, str(own))
    monkeypatch.setattr(folder, "root", lambda: own)
    return own / TABLES_OF_2048


@pytest.fixture(scope="session")
def tiny_tables(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        own = tmp_path_factory.mktemp("tiny")
        patch.setattr(folder, "root", lambda: own)
        with folder.sole_builder():
            folder.build_all(folder.missing(TINY), 2, lambda slots: None)
        return folder.opened(TINY)
