import pytest

from helpers import TINY, crazy8


@pytest.fixture(scope="session")
def trained(tmp_path_factory):
    """A finished run's folder, and what its command printed."""
    folder = tmp_path_factory.mktemp("trained") / "run"
    return folder, crazy8("train", "--out", folder, "--steps", "8e3", *TINY)
