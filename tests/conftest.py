import os

import pytest
from hypothesis import HealthCheck, settings

from outflank.agents.registry import TABLES_OF_2048
from outflank.kernels import cache

pytest.register_assert_rewrite("tests.support", "tests.browser", "tests.web.support", "tests.monitor.support")
os.environ.setdefault("OMP_NUM_THREADS", "1")  # tests run side by side
settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, tmp_path_factory, monkeypatch):
    monkeypatch.setenv(
        "XDG_STATE_HOME", str(tmp_path_factory.mktemp("state"))
    )  # which games the user has run
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def no_tables(tmp_path, monkeypatch):
    """A cache folder with the usual compiled kernels, and none of the user's tables."""
    from outflank.agents.twenty48.tables import folder  # few tests need its kernels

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
    from outflank.agents.twenty48.tables import folder
    from tests.games.twenty48.support import TINY

    with pytest.MonkeyPatch.context() as patch:
        own = tmp_path_factory.mktemp("tiny")
        patch.setattr(folder, "root", lambda: own)
        with folder.sole_builder():
            folder.build_all(folder.missing(TINY), 2, lambda slots: None)
        return folder.opened(TINY)
