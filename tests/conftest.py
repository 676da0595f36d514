import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def real_data():
    """The folder of real public data. Tests that ask for it skip when it is not there."""
    folder = os.environ.get("CLUSTERALIGN_DATA")
    if not folder:
        pytest.skip("needs real data: set CLUSTERALIGN_DATA")
    return Path(folder)


@pytest.fixture(scope="session", autouse=True)
def no_default_download():
    """A report asks for Reactome by itself. With no data folder, it gets the answer that a user offline would get."""
    from clusteralign import InputError, datasets

    def refuse():
        raise InputError("Could not download knowledge/ReactomePathways.gmt.")

    with pytest.MonkeyPatch.context() as patch:
        if not os.environ.get("CLUSTERALIGN_DATA"):
            patch.setattr(datasets, "reactome", refuse)
        yield


@pytest.fixture
def write(tmp_path):
    """Save text or bytes as a file, and return its path. In text, " | " stands for a tab."""

    def save(content, name="table.txt"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.replace(" | ", "\t").encode())
        return path

    return save
