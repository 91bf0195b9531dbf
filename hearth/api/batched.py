"""Sending and marking read, which go through the same batcher as the socket's frames."""

import trio

from hearth.api.call import Call
from hearth.core.writes.jobs import Job, Outcome, Sent, Target
from hearth.models.errors import Refusal
from hearth.models.requests import NewMessage, ReadMark, Unchecked
from hearth.models.shapes import Message


async def _submit(call: Call, target: Target, request: Unchecked[NewMessage] | Unchecked[ReadMark]) -> Sent | None:
    outcomes: list[Outcome] = []
    answered = trio.Event()

    def done(outcome: Outcome) -> None:
        outcomes.append(outcome)
        answered.set()

    call.services.batcher.submit(Job(done, call.viewer, target, request, done))
    await answered.wait()
    if isinstance(outcome := outcomes[0], Refusal):
        raise outcome
    return outcome


async def _send(call: Call, target: Target, request: Unchecked[NewMessage]) -> Message:
    sent = await _submit(call, target, request)
    assert sent
    call.status = sent.status
    return sent.message


async def send_to_channel(call: Call, channel_id: int, request: Unchecked[NewMessage]) -> Message:
    """Send a message. Repeating a nonce answers 200 with the first one."""
    return await _send(call, Target("channel", channel_id), request)


async def send_to_conversation(call: Call, conversation_id: int, request: Unchecked[NewMessage]) -> Message:
    """Send a direct message. Repeating a nonce answers 200 with the first one."""
    return await _send(call, Target("conversation", conversation_id), request)


async def reply(call: Call, message_id: int, request: Unchecked[NewMessage]) -> Message:
    """Reply in a message's thread. Repeating a nonce answers 200 with the first reply."""
    return await _send(call, Target("thread", message_id), request)


async def read_channel(call: Call, channel_id: int, request: Unchecked[ReadMark]) -> None:
    """Move your read mark in a channel forward."""
    await _submit(call, Target("channel", channel_id), request)


async def read_conversation(call: Call, conversation_id: int, request: Unchecked[ReadMark]) -> None:
    """Move your read mark in a conversation forward."""
    await _submit(call, Target("conversation", conversation_id), request)
