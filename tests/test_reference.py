import pytest

from tests.reference import GENERATED, GROUPS
from voice_agent.settings import Settings


@pytest.mark.parametrize("path", GENERATED, ids=lambda path: path.name)
def test_generated_pages_are_current(path):
    assert path.read_text(encoding="utf-8") == GENERATED[path](), "run `make reference`"


def test_every_setting_is_in_the_reference():
    assert {name for group in GROUPS.values() for name in group.model_fields} == set(Settings.model_fields)
