from hearth.core.messages import building
from hearth.models.shapes import Message


class LaterMessage(Message):
    secret: str | None = None


def test_a_new_field_is_hidden_from_those_who_block_the_author():
    place = {"server_id": 1, "channel_id": 2, "conversation_id": None, "parent_id": None}
    text = {"id": 3, "body": "hello", "edited_at": None, "reply_count": 2, "reactions": [[0, 1, False]]}
    row = place | text | {"author_id": 4, "author_name": "ben", "author_kind": "human"}
    blocked = building.as_blocked(LaterMessage(**building.fields_of(row), secret="a source"))
    assert (blocked.secret, blocked.author, blocked.body, blocked.blocked) == (None, None, "", True)
    assert blocked.model_dump(exclude={"secret"}) == building.message_of(row, blocked=[4]).model_dump()
    assert (blocked.reply_count, blocked.reactions[0].count) == (2, 1)
