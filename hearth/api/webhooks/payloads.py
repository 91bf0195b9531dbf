"""Reading what a webhook's senders send, at a bounded cost, and making messages of its text."""

import re
from io import BytesIO
from typing import Any, NamedTuple
from urllib.parse import parse_qsl

from werkzeug.exceptions import RequestEntityTooLarge
from werkzeug.formparser import MultiPartParser

from hearth.markup.parts import Json
from hearth.models.errors import Invalid, TooLarge
from hearth.models.requests import read_json
from hearth.models.splitting import split
from hearth.models.text import MAX_BODY, is_blank

MAX_BYTES = 1024 * 1024
MAX_FIELDS = 32
MAX_DEPTH = 32
MAX_VALUES = 5000
MAX_CHARACTERS = 200_000
MAX_MESSAGES = 10
CUT = "[The rest of this post was too long to show.]"

_MAX_SHOWN = MAX_MESSAGES * MAX_BODY
_FORM = re.compile(rb"\w+=")
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


class Payload(NamedTuple):
    json: Json
    file_names: list[str]


def read(body: bytes, boundary: str | None) -> Payload:
    """JSON, or a form that holds it or its fields. The body tells which, since `curl -d` calls JSON a form."""
    file_names: list[str] = []
    try:
        if boundary:
            fields, file_names = _multipart(body, boundary)
        elif _FORM.match(body):
            fields = dict(parse_qsl(body.decode(), max_num_fields=MAX_FIELDS))
        else:
            return Payload(_object(body), [])
    except (ValueError, RequestEntityTooLarge):
        raise Invalid(f"That form is malformed, or has more than {MAX_FIELDS} fields.") from None
    inner = fields.get("payload_json") or fields.get("payload")
    return Payload(_object(inner.encode()) if inner else fields, file_names)


def _multipart(body: bytes, boundary: str) -> tuple[dict[str, str], list[str]]:
    parser = MultiPartParser(stream_factory=lambda *_, **__: BytesIO(), max_form_parts=MAX_FIELDS)
    fields, files = parser.parse(BytesIO(body), boundary.encode(), len(body))
    return fields.to_dict(), [file.filename for _, file in files.items(multi=True) if file.filename]


def _object(data: bytes) -> Json:
    if not isinstance(value := read_json(data), dict):
        raise Invalid("Send a JSON object.")
    return value


def bounded(payload: Json) -> Json:
    """For a payload that will be read whole. Each string is cut well past what a post can show."""
    values = characters = 0

    def copy(value: Any, depth: int) -> Any:
        nonlocal values, characters
        values += 1
        if depth > MAX_DEPTH:
            raise Invalid(f"A payload can be nested {MAX_DEPTH} levels deep at most.")
        if isinstance(value, str):
            value = value[: 2 * _MAX_SHOWN]
            characters += len(value)
        if values > MAX_VALUES or characters > MAX_CHARACTERS:
            raise TooLarge(f"A payload can hold {MAX_VALUES:,} values and {MAX_CHARACTERS:,} characters at most.")
        if isinstance(value, dict):
            return {key: copy(item, depth + 1) for key, item in value.items()}
        return [copy(item, depth + 1) for item in value] if isinstance(value, list) else value

    whole: Json = copy(payload, 0)
    return whole


def bodies(text: str) -> list[str]:
    """A long post is cut, not refused, since its sender would drop an alert that is refused.

    For the same reason, what can't be stored is replaced: senders cut their text in the middle of an emoji.
    """
    parts = split(_UNSTORABLE.sub("\ufffd", text[:_MAX_SHOWN]))
    if len(parts) <= MAX_MESSAGES and is_blank(text[_MAX_SHOWN:]):
        return parts
    return [*parts[:MAX_MESSAGES], CUT]
