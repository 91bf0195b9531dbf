import re

from hearth.settings import Settings, variable_of
from tooling.steps import ROOT


def test_the_table_of_settings_has_each_one_with_its_default():
    rows = dict(re.findall(r"^\| `(\w+)` \| (.+?) \|", (ROOT / "docs/settings.md").read_text(), re.MULTILINE))
    fields = {variable_of(name): field for name, field in Settings.model_fields.items()}
    assert rows.keys() == fields.keys()
    for variable, field in fields.items():
        if field.default is not None and not field.default_factory:
            assert rows[variable] == f"`{field.default}`"
