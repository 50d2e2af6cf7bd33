from pathlib import Path

import pytest

SHARED = Path(__file__).resolve().parents[2] / "shared"


@pytest.fixture(scope="session")
def shared():
    """The folder of public benchmark files and the outside referee, which the project does not ship."""
    if not (SHARED / "data").is_dir():
        pytest.skip("the public benchmark files (../shared/data) are absent")
    return SHARED
