"""Hearth's client library, for asyncio and trio. `Bot` runs handlers; `Client` is the whole API."""

from hearth.client.answers import Answer
from hearth.client.bot import Bot
from hearth.client.client import Client
from hearth.client.failures import Misconfigured, Unreachable
from hearth.client.incoming import Incoming, Press
from hearth.client.places import Where
from hearth.client.stream import EventStream, Position, Progress, Resync, UnknownEvent
from hearth.models.errors import (
    Conflict,
    Fault,
    Forbidden,
    Invalid,
    NotFound,
    Refusal,
    TooLarge,
    TooMany,
    Unauthorized,
    Unavailable,
)
from hearth.models.shapes import Button, Command, Place, Source

__all__ = [
    "Answer",
    "Bot",
    "Button",
    "Client",
    "Command",
    "Conflict",
    "EventStream",
    "Fault",
    "Forbidden",
    "Incoming",
    "Invalid",
    "Misconfigured",
    "NotFound",
    "Place",
    "Position",
    "Press",
    "Progress",
    "Refusal",
    "Resync",
    "Source",
    "TooLarge",
    "TooMany",
    "Unauthorized",
    "Unavailable",
    "UnknownEvent",
    "Unreachable",
    "Where",
]
