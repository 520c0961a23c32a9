import os

from hapsmith.core.storage import sha256
from hapsmith.pipeline import digests


def test_a_large_file_is_read_once_and_again_when_it_changes_under_its_old_date(
    tmp_path, monkeypatch
):
    reads, path = [], tmp_path / "cohort.bed"
    monkeypatch.setattr(digests, "sha256", lambda file: reads.append(file) or sha256(file))
    path.write_bytes(bytes(digests.SMALLEST_CACHED))
    first, again = (digests.file_digest(path, tmp_path / "cache") for _ in range(2))
    assert (first, len(reads)) == (again, 1)
    dates = path.stat().st_atime_ns, path.stat().st_mtime_ns
    with path.open("r+b") as file:
        file.write(b"x")
    os.utime(path, ns=dates)
    assert digests.file_digest(path, tmp_path / "cache") == sha256(path) != first
