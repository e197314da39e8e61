from dataclasses import replace

import pytest

from factmill.conf.settings import load_settings
from factmill.udfs.readers import read_inputs

DEFAULTS = load_settings().read


@pytest.fixture(scope="session")
def read(tmp_path_factory):
    """Return a function that saves text or bytes under a name, and gives the file's rows."""
    folder = tmp_path_factory.mktemp("inputs")

    def save_and_read(name, content, **settings):
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return list(read_inputs([str(folder / name)], replace(DEFAULTS, **settings)))

    return save_and_read
