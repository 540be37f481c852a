import pytest

from tests.helpers import copy_of
from tests.review.classes import fill


@pytest.fixture(scope="session")
def mixed_once(new_course):
    return fill(new_course())


@pytest.fixture
def mixed(mixed_once, tmp_path):
    return copy_of(mixed_once, tmp_path)
