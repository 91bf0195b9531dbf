import pytest

from hearth.client import Misconfigured
from hearth.resident.policy.profile import parse_settings


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[[grants]]\naccount = 1\nuntill = 2020-01-01", "grants #1 untill: there is no such setting"),
        ('[[grants]]\naccount = "ana"', "grants #1 account: input should be a valid integer"),
        ("[[grants]]\naccount = 1\n[[grants]]\naccount = 1", "two grants"),
        ('[library]\npath = "a"', "library servers: it is missing"),
        ("name = ", "isn't valid TOML"),
    ],
)
def test_point_17_a_bad_profile_gets_a_sentence_that_names_the_cause(text, cause):
    with pytest.raises(Misconfigured, match=cause):
        parse_settings(f'[[models]]\nname = "a"\n{text}')
