import json
import re
from pathlib import Path

import httpx

from hearth.api import openapi
from hearth.models import text

DOCS = Path(__file__).parents[2] / "docs"


def test_the_committed_openapi_document_is_current():
    stale = json.loads((DOCS / "openapi.json").read_text()) != json.loads(openapi.document())
    assert not stale, "Run `.venv/bin/python -m hearth.api.openapi > docs/openapi.json`."


def test_the_web_apps_copy_of_the_text_rules_is_current():
    stale = json.loads((DOCS.parent / "webui/src/api/text.json").read_text()) != text.for_the_web_app()
    assert not stale, "Run `.venv/bin/python -m hearth.models.text > webui/src/api/text.json`."


def test_the_page_shows_every_route_schema_and_event_and_needs_no_other_host(hearth):
    document = json.loads(openapi.document())
    with httpx.Client(base_url=hearth.url, verify=False, trust_env=False) as client:
        html = client.get("/docs").text
        assert client.get("/docs/style.css").headers["Content-Type"].startswith("text/css")
    anchors = re.findall(r' id="(.*?)"', html)
    operations = {operation["operationId"] for path in document["paths"].values() for operation in path.values()}
    schemas = set(document["components"]["schemas"]) - {"Event", "ControlFrame", "ClientFrame"}
    assert operations | schemas <= set(anchors) and len(anchors) == len(set(anchors))
    assert set(re.findall(r'href="#(.*?)"', html)) <= set(anchors)
    assert not re.search(r'<script|<style| style=|(href|src)="(\w+:)?//', html)


def test_the_written_reference_names_every_event():
    kinds = json.loads(openapi.document())["components"]["schemas"]["Event"]["discriminator"]["mapping"]
    manual = (DOCS / "api.md").read_text()
    assert [kind for kind in kinds if f"`{kind}`" not in manual] == []
