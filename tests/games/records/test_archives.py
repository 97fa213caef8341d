import io
import tarfile
import tracemalloc
from pathlib import Path

import pytest

from outflank import OutflankError
from outflank.games.go.files import sgf_files


def archive_of(names, format):
    with tarfile.open("games.tar.gz", "w:gz", format=format, compresslevel=1) as archive:
        for name in names:
            member = tarfile.TarInfo(name)
            member.size = 3
            archive.addfile(member, io.BytesIO(b"(;)"))
    return Path("games.tar.gz")


@pytest.fixture
def peak_bytes():
    tracemalloc.start()
    yield lambda: tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()


@pytest.mark.parametrize("format", [tarfile.GNU_FORMAT, tarfile.PAX_FORMAT])
def test_a_huge_member_name_is_refused_before_it_is_read(format, request):
    path = archive_of(["first.sgf", "x" * 20_000_000], format)
    peak_bytes = request.getfixturevalue("peak_bytes")
    with pytest.raises(OutflankError, match="name and attributes"):
        list(sgf_files(path))
    assert peak_bytes() < 3_000_000


def test_many_long_names_are_not_all_kept(request):
    path = archive_of([f"{'x' * 50_000}{number}.sgf" for number in range(300)], tarfile.GNU_FORMAT)
    peak_bytes = request.getfixturevalue("peak_bytes")
    assert [data for _, data in sgf_files(path)] == [b"(;)"] * 300
    assert peak_bytes() < 3_000_000
