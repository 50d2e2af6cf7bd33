import sys

import pytest


@pytest.fixture
def script(tmp_path):
    """Makes a command from the text of a shell script, whose variable `here` is a scratch folder."""
    if sys.platform == "win32":
        pytest.skip("these programs are shell scripts")

    def make(text, name="box.sh"):
        (tmp_path / name).write_text(f'here=$(dirname "$0")\n{text}\n')
        return ["sh", str(tmp_path / name)]

    return make
