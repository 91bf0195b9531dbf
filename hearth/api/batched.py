"""The frequent writes. Each becomes a job, and goes through the same batcher as the socket's frames."""

from typing import Any

import trio

from hearth.api.call import Call
from hearth.core.messages.building import MessageJson
from hearth.core.writes.jobs import Action, Job, Outcome, Target
from hearth.models.errors import Refusal
from hearth.models.requests import Edit, NewMessage, ReactionEmoji, ReadMark, Unchecked


async def submit(call: Call, action: Action, target: Target | None, request: Unchecked[Any] | None = None) -> bytes:
    """Wait for a job's outcome. Sets the call's status and returns the JSON, or raises the refusal."""
    outcomes: list[Outcome] = []
    answered = trio.Event()

    def done(outcome: Outcome) -> None:
        outcomes.append(outcome)
        answered.set()

    job = Job(action, call.viewer, target, request, done)
    call.services.batcher.submit(job)
    await answered.wait()
    await call.services.pacer.wait(job.target)  # A batch answers many at once.
    if isinstance(outcome := outcomes[0], Refusal):
        raise outcome
    call.status = outcome.status
    return outcome.json


async def send_to_channel(call: Call, channel_id: int, request: Unchecked[NewMessage]) -> MessageJson:
    """Send a message. Repeating a nonce answers 200 with the first one."""
    return await submit(call, Action.SEND, Target("channel", channel_id), request)


async def send_to_conversation(call: Call, conversation_id: int, request: Unchecked[NewMessage]) -> MessageJson:
    """Send a direct message. Repeating a nonce answers 200 with the first one."""
    return await submit(call, Action.SEND, Target("conversation", conversation_id), request)


async def reply(call: Call, message_id: int, request: Unchecked[NewMessage]) -> MessageJson:
    """Reply in a message's thread. Repeating a nonce answers 200 with the first reply."""
    return await submit(call, Action.SEND, Target("message", message_id), request)


async def read_channel(call: Call, channel_id: int, request: Unchecked[ReadMark]) -> None:
    """Move your read mark in a channel forward."""
    await submit(call, Action.MARK, Target("channel", channel_id), request)


async def read_conversation(call: Call, conversation_id: int, request: Unchecked[ReadMark]) -> None:
    """Move your read mark in a conversation forward."""
    await submit(call, Action.MARK, Target("conversation", conversation_id), request)


async def edit(call: Call, message_id: int, request: Unchecked[Edit]) -> MessageJson:
    """Change the text of your own message. Those whom it newly mentions are notified."""
    return await submit(call, Action.EDIT, Target("message", message_id), request)


async def delete(call: Call, message_id: int) -> None:
    """Delete your own message, or with Delete messages anyone's. One with replies leaves a placeholder."""
    await submit(call, Action.DELETE, Target("message", message_id))


async def react(call: Call, message_id: int, path: Unchecked[ReactionEmoji]) -> None:
    """React to a message."""
    await submit(call, Action.REACT, Target("message", message_id), path)


async def unreact(call: Call, message_id: int, path: Unchecked[ReactionEmoji]) -> None:
    """Take your reaction back."""
    await submit(call, Action.UNREACT, Target("message", message_id), path)


async def leave(call: Call, server_id: int) -> None:
    """Leave a server that you don't own."""
    await submit(call, Action.LEAVE, Target("server", server_id))
