import json
import resource

import numpy as np
import pandas as pd
import pytest

from hapsmith.core import storage
from hapsmith.core.errors import InputError
from hapsmith.core.tables import read_table, write_table


def test_a_newer_format_or_other_content_is_refused(tmp_path):
    storage.save(tmp_path, "cohort", {"x": np.arange(3)}, {})
    with pytest.raises(InputError, match="holds a cohort, not a gan model"):
        storage.load(tmp_path, "gan model")
    manifest = tmp_path / storage.MANIFEST
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"format_version": 99}))
    with pytest.raises(InputError, match="format version 99"):
        storage.load(tmp_path, "cohort")


def test_names_stay_text_in_tables(tmp_path):
    names = ["=1+1", "'=x", "@a", "-b", "NA", "0007", 'say "hi"', "tab\there", "'quoted"]
    table = pd.DataFrame({"sample": names, "value": -1.5})
    write_table(table, tmp_path / "t.tsv")
    lines = (tmp_path / "t.tsv").read_text().splitlines()
    assert lines[1] == "'=1+1\t-1.5"
    assert not any(line.startswith(tuple("=+-@")) for line in lines)
    pd.testing.assert_frame_equal(read_table(tmp_path / "t.tsv"), table)


def test_more_arrays_load_than_files_may_be_open(tmp_path):
    storage.save(tmp_path, "thing", {str(at): np.full(9, at) for at in range(600)}, {})
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (256, limits[1]))
    try:
        arrays, _ = storage.load(tmp_path, "thing")
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, limits)
    assert [array[0] for array in arrays.values()] == list(range(600))
