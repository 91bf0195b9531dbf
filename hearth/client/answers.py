"""An answer that is shown as a draft while it is written, and then sent."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from hashlib import sha256
from typing import TYPE_CHECKING, Unpack

import anyio

from hearth.client.api import Extras
from hearth.client.places import Where
from hearth.models.errors import Conflict, Refusal
from hearth.models.splitting import cut
from hearth.models.text import MAX_BODY, WHITE_SPACE, is_blank

if TYPE_CHECKING:
    from hearth.client.client import Client

REPEAT_SECONDS = 3  # A draft that isn't repeated fades.
MERGE_SECONDS = 0.01


async def send_once(client: "Client", where: Where, body: str, nonce: str, **extras: Unpack[Extras]) -> int | None:
    """Returns None if the nonce was used for other words, or for a message that has since been deleted."""
    try:
        return await client.send(where, body, nonce=nonce, **extras)
    except Conflict as conflict:
        if conflict.code != "nonce_used":
            raise
        return None


class Answer:
    """Text past one message's length is sent as it comes, in several. The last has the buttons and the sources."""

    def __init__(self, client: "Client", where: Where, nonce: str, extras: Extras) -> None:
        self.actions = list(extras.get("actions") or ())
        self.sources = list(extras.get("sources") or ())
        self.ids: list[int] = []
        """Of the messages that have been sent."""
        self._client, self._where, self._nonce = client, where, nonce
        self._text = ""
        self._was_answered = False
        """Whether an earlier run gave this answer in other words. Nothing more is shown or sent then."""
        self._changed = anyio.Event()
        self._sending = anyio.Lock(fast_acquire=True)  # No draft may follow the message that it became.

    async def write(self, text: str) -> None:
        async with self._sending:
            self._text += text
            # White space at the end may be all that is still to come, and the last message can't be blank.
            while len(self._text.rstrip(WHITE_SPACE)) > MAX_BODY:
                part, self._text = cut(self._text)
                await self._send(part)
        self._changed.set()
        await anyio.lowlevel.checkpoint()

    async def _send(self, body: str, **extras: Unpack[Extras]) -> bool:
        """Returns whether it was sent. The first part has the nonce that the whole answer would have had."""
        if self._was_answered or is_blank(body):
            return False
        nonce = sha256(f"{self._nonce} {len(self.ids)}".encode()).hexdigest() if self.ids else self._nonce
        if (id := await send_once(self._client, self._where, body, nonce, **extras)) is None:
            self._was_answered = True
            return False
        self.ids.append(id)
        return True

    async def _keep_showing(self) -> None:
        with suppress(Refusal):  # The send will raise it.
            while not self._was_answered:
                async with self._sending:
                    self._changed = anyio.Event()
                    await self._client.draft(self._where, self._text[:MAX_BODY])
                await anyio.sleep(MERGE_SECONDS)
                with anyio.move_on_after(REPEAT_SECONDS):
                    await self._changed.wait()


@asynccontextmanager
async def streaming(client: "Client", where: Where, nonce: str, extras: Extras) -> AsyncIterator[Answer]:
    """If the block raises, or writes nothing, the draft is taken back and no more is sent."""
    answer, is_sent = Answer(client, where, nonce, extras), False
    await client.draft(where)
    showing = await anyio.create_task_group().__aenter__()
    try:
        try:
            showing.start_soon(answer._keep_showing)
            yield answer
        finally:
            showing.cancel_scope.cancel()
            # The caller's exception is kept from the task group, which would wrap it in an ExceptionGroup.
            await showing.__aexit__(None, None, None)
        is_sent = await answer._send(answer._text, actions=answer.actions, sources=answer.sources)
    finally:
        if not is_sent:
            await client.draft(where, None)
