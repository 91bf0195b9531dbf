import json
from pathlib import Path

from hearth.api import openapi
from hearth.models import text

DOCS = Path(__file__).parents[2] / "docs"


def test_the_committed_openapi_document_is_current():
    stale = json.loads((DOCS / "openapi.json").read_text()) != json.loads(openapi.document())
    assert not stale, "Run `.venv/bin/python -m hearth.api.openapi > docs/openapi.json`."


def test_the_web_apps_copy_of_the_text_rules_is_current():
    stale = json.loads((DOCS.parent / "webui/src/api/text.json").read_text()) != text.for_the_web_app()
    assert not stale, "Run `.venv/bin/python -m hearth.models.text > webui/src/api/text.json`."


def test_the_written_reference_names_every_event():
    kinds = json.loads(openapi.document())["components"]["schemas"]["Event"]["discriminator"]["mapping"]
    manual = (DOCS / "api.md").read_text()
    assert [kind for kind in kinds if f"`{kind}`" not in manual] == []
