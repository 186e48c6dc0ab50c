import pytest
from media_samples import write_texts
from mock_service import serving

from shapescope.core import api


@pytest.fixture
def mock():
    with serving() as mock:
        api.allow_service(mock.address)
        yield mock


@pytest.fixture
def folder(tmp_path):
    return write_texts(tmp_path / "texts", each=3)
