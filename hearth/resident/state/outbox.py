"""The agent's outgoing messages. Each is saved with the change that it reports, then sent once under its nonce."""

import asyncio
import logging
import re
import time
from typing import Any

from hearth.client import Client, Place, Refusal, Unauthorized
from hearth.models.text import MAX_BODY
from hearth.resident.state.records import Letter
from hearth.resident.state.store import Store

NONCE_SECONDS = 23 * 3600  # Hearth remembers a nonce for 24 hours.
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")

logger = logging.getLogger("hearth.resident")


def pieces(text: str) -> list[str]:
    """Split text into messages of the maximum length, at a line's end or a space where there is one."""
    text, done = _UNSTORABLE.sub("", text).strip(), []
    while len(text) > MAX_BODY:
        ends = (text.rfind(gap, MAX_BODY // 2, MAX_BODY) for gap in ("\n\n", "\n", " "))
        end = next((end for end in ends if end > 0), MAX_BODY)
        done.append(text[:end])
        text = text[end:].lstrip()
    return [*done, text] if text else done


def can_verify(tried_at: float | None) -> bool:
    """Whether Hearth still remembers the nonce of a send tried at this time, so that a repeat is safe."""
    return tried_at is None or time.time() - tried_at < NONCE_SECONDS


class Outbox:
    """Only the outbox waits for the sending limit, so the agent still handles `/stop` while answers queue."""

    def __init__(self, client: Client, store: Store, problems: dict[str, str]) -> None:
        self._client, self._store, self._problems = client, store, problems
        self._filled = asyncio.Event()

    def put(self, place: Place, text: str, **about: Any) -> None:
        for body in pieces(text):
            self._store.letters.add(Letter(place=place, body=body, **about))
        self._filled.set()

    async def keep_sending(self) -> None:
        while True:
            self._filled.clear()
            for letter in self._store.letters.where("message_id is null"):
                await self._send(letter)
            await self._filled.wait()

    async def _send(self, letter: Letter) -> None:
        letters = self._store.letters
        if not can_verify(letter.tried_at):
            self._drop(letter, "it may have been sent before a long stop")
            return
        letters.change(letter, tried_at=letter.tried_at or time.time())
        self._store.commit()
        try:
            message_id = await self._client.send(letter.place, letter.body, nonce=letter.key)
        except Unauthorized:
            raise
        except Refusal as refusal:
            self._drop(letter, str(refusal).rstrip("."))
            return
        self._problems.pop("sending", None)
        if letter.task_id:
            letters.change(letter, message_id=message_id, body="")
        else:
            letters.remove("id = ?", letter.id)

    def _drop(self, letter: Letter, reason: str) -> None:
        self._problems["sending"] = f"A message wasn't sent: {reason}."
        logger.warning("%s", self._problems["sending"])
        self._store.letters.remove("id = ?", letter.id)
