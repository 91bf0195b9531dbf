import pytest

from tests.importing.operator import Operator


@pytest.fixture
def operator(hearth, tmp_path):
    return Operator(hearth, tmp_path)
