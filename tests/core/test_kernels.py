import shutil
import subprocess
import sys

from hapsmith.core.layout import PACKAGE

KERNEL = "from hapsmith.core.kernels import kernel\n{}\n@kernel()\ndef {}():\n    return {}\n"


def test_a_kernel_is_cached_until_one_that_it_calls_in_another_file_changes(tmp_path):
    package = tmp_path / "hapsmith"
    shutil.copytree(
        PACKAGE / "core", package / "core", ignore=shutil.ignore_patterns("__pycache__")
    )
    (package / "__init__.py").touch()
    (package / "outer.py").write_text(
        KERNEL.format("from hapsmith.inner import inner", "outer", "inner()")
    )

    def result(value):
        (package / "inner.py").write_text(KERNEL.format("", "inner", value))
        code = "from hapsmith.outer import outer; print(outer(), len(outer.stats.cache_hits))"
        return subprocess.check_output(
            [sys.executable, "-c", code], cwd=tmp_path, text=True
        ).split()

    assert [result(1), result(1), result(22)] == [["1", "0"], ["1", "1"], ["22", "0"]]
