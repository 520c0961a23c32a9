import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, max_examples=30, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def reference():
    """The folder of real data and example files, which is not part of the project."""
    if "HAPSMITH_REFERENCE" not in os.environ:
        pytest.skip("HAPSMITH_REFERENCE does not name a folder of reference data")
    return Path(os.environ["HAPSMITH_REFERENCE"]).resolve()
