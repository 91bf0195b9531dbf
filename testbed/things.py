"""Hearth's JSON, made pleasant to read in a test: `message.author.id`, `lab / "members" / ben`."""

import json

_COLLECTIONS = {"ownerId": "servers", "private": "channels", "body": "messages", "with": "conversations"}
MISSING_ID = 2**52


class Route(str):
    """A path under /api. `/` appends a word, a number, or the id of a thing or a caller."""

    def __truediv__(self, part):
        return Route(f"{self}/{getattr(part, 'id', part)}")


class Thing(dict):
    """A JSON object whose keys are also attributes."""

    def __getattr__(self, key):
        try:
            return self[key]
        except KeyError:
            raise AttributeError(f"No {key} in {self}") from None

    def __truediv__(self, part):
        return self.route / part

    @property
    def route(self):
        """The API path of a server, channel, message or conversation."""
        return Route(next(f"/{name}/{self.id}" for key, name in _COLLECTIONS.items() if key in self))

    def missing(self):
        """A copy with an id that does not exist."""
        return Thing(self, id=MISSING_ID)

    def has(self, **fields):
        return all(key in self and self[key] == value for key, value in fields.items())


def read(text):
    return json.loads(text, object_hook=Thing)


def each(things, key):
    return [thing[key] for thing in things]


def only(things, type=None, **fields):
    """The one thing with these fields (and, among events, this type)."""
    found = [thing for thing in things if thing.has(**fields) and type in (None, thing.get("type"))]
    assert len(found) == 1, f"Expected one {type or ''} with {fields} in {things}"
    return found[0]
