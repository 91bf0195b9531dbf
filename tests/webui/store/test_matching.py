"""The web app highlights and refreshes word searches by the same rules as the server finds by."""

import json
import subprocess

from hearth.core.search.query import parse
from hearth.core.search.terms import has_word
from hearth.models.requests import WordSearch
from hearth.models.text import loose
from testbed.node import bundle
from tests.core.search.examples import EXAMPLES

# Punctuation alone is sought whole, and a filter is no word.
BODIES = [*EXAMPLES, "so :-) then", "so :- then"]
SEARCHES = [*(search for found, missed in EXAMPLES.values() for search in found + missed), ":-)", "from:ana lock"]


def server_finds(body, search):
    return all(has_word(loose(body), word) for word in parse(WordSearch(q=search), "ana").words)


def test_the_web_app_matches_what_the_server_finds():
    pairs = [(body, search) for body in BODIES for search in SEARCHES]
    done = subprocess.run(
        ["node", bundle("matching")], input=json.dumps(pairs).encode(), capture_output=True, check=True
    )
    matches = json.loads(done.stdout)
    assert [pair for pair, match in zip(pairs, matches, strict=True) if match != server_finds(*pair)] == []
