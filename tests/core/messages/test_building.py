from datetime import UTC, datetime

import orjson
import pytest

from hearth.core.messages import building
from hearth.models.shapes import Message


def stored(id=3, edited_at=None, author=(4, "ben", "human", None), extras=None, reactions="[[0, 1, 0], [2, 5, 1]]"):
    return id, 1, 2, None, None, 'a "fox" \N{FOX FACE}\n\\ \u2028', edited_at, True, extras, *author, 2, reactions


@pytest.mark.parametrize("blocked", [[], [4]])
@pytest.mark.parametrize(
    "row",
    [
        stored(),
        stored(id=2**52 + 12345, reactions=None),
        stored(author=(None, None, None, None)),
        stored(author=(4, "atlas", "agent", "Atlas")),
        stored(author=(4, "atlas", "agent", None), extras='{"actions": [{"id": "go", "label": "Go"}]}'),
        stored(edited_at=datetime(2026, 1, 2, 3, 4, 5, tzinfo=UTC)),
        stored(edited_at=datetime(2026, 1, 2, 3, 4, 5, 120000, tzinfo=UTC)),
    ],
)
def test_a_built_message_is_exactly_what_the_model_would_write(row, blocked):
    built = building.encode(building.fields_of(row, blocked))
    written = Message.model_validate_json(built).to_json()
    assert orjson.loads(built) == orjson.loads(written)


def test_a_new_field_is_hidden_from_those_who_block_the_author():
    blocked = building.as_blocked(building.fields_of(stored()) | {"secret": "a source"})
    assert blocked == building.fields_of(stored(), blocked=[4])
    assert (blocked["author"], blocked["body"], blocked["blocked"]) == (None, "", True)
    assert (blocked["replyCount"], blocked["reactions"][0]["count"]) == (2, 1)
