"""The frequent writes. Each becomes a job, and goes through the same batcher as the socket's frames."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import trio

from hearth.api.call import Call
from hearth.core.messages.building import MessageJson
from hearth.core.writes.jobs import Action, Job, Outcome, Target
from hearth.models.errors import Refusal
from hearth.models.requests import Edit, NewMessage, NewReport, Pressed, ReactionEmoji, ReadMark, Unchecked, Why


async def submit(call: Call, action: Action, target: Target | None, request: Unchecked[Any] | None = None) -> bytes:
    """Wait for a job's outcome. Sets the call's status and returns the JSON, or raises the refusal."""
    [(job, outcome)] = await run_jobs(call, action, [target], request)
    await call.services.pacer.wait(job.target)  # A batch answers many at once.
    if isinstance(outcome, Refusal):
        raise outcome
    call.status = outcome.status
    return outcome.json


async def run_jobs(
    call: Call, action: Action, targets: Sequence[Target | None], request: Unchecked[Any] | None = None
) -> list[tuple[Job, Outcome]]:
    """Submit a job for each of some targets, and wait for all of their outcomes."""
    outcomes: dict[int, Outcome] = {}
    answered = trio.Event()

    def done(index: int, outcome: Outcome) -> None:
        outcomes[index] = outcome
        if len(outcomes) == len(targets):
            answered.set()

    jobs = [Job(action, call.viewer, target, request, partial(done, n)) for n, target in enumerate(targets)]
    for job in jobs:
        call.services.batcher.submit(job)
    await answered.wait()
    return [(job, outcomes[n]) for n, job in enumerate(jobs)]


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


async def delete(call: Call, message_id: int, query: Unchecked[Why]) -> None:
    """Delete your own message, or with Delete messages anyone's. One with replies leaves a placeholder."""
    await submit(call, Action.DELETE, Target("message", message_id), query)


async def react(call: Call, message_id: int, path: Unchecked[ReactionEmoji]) -> None:
    """React to a message."""
    await submit(call, Action.REACT, Target("message", message_id), path)


async def unreact(call: Call, message_id: int, path: Unchecked[ReactionEmoji]) -> None:
    """Take your reaction back."""
    await submit(call, Action.UNREACT, Target("message", message_id), path)


async def leave(call: Call, server_id: int) -> None:
    """Leave a server that you don't own."""
    await submit(call, Action.LEAVE, Target("server", server_id))


async def read_thread(call: Call, message_id: int, request: Unchecked[ReadMark]) -> None:
    """Move your read mark in a message's thread forward."""
    await submit(call, Action.MARK, Target("message", message_id), request)


async def follow(call: Call, message_id: int) -> None:
    """Follow a message's thread, with all read so far."""
    await submit(call, Action.FOLLOW, Target("message", message_id))


async def unfollow(call: Call, message_id: int) -> None:
    """Stop following a message's thread, until you reply in it."""
    await submit(call, Action.UNFOLLOW, Target("message", message_id))


async def mute(call: Call, channel_id: int) -> None:
    """Mute a channel for yourself. Its unread count and its mentions go on."""
    await submit(call, Action.MUTE, Target("channel", channel_id))


async def unmute(call: Call, channel_id: int) -> None:
    """Unmute a channel."""
    await submit(call, Action.UNMUTE, Target("channel", channel_id))


async def pin(call: Call, message_id: int) -> None:
    """Pin a message, in a conversation or in a channel where you may delete others' messages."""
    await submit(call, Action.PIN, Target("message", message_id))


async def unpin(call: Call, message_id: int) -> None:
    """Unpin a message, where you may pin."""
    await submit(call, Action.UNPIN, Target("message", message_id))


async def report(call: Call, message_id: int, request: Unchecked[NewReport]) -> None:
    """Report a message in a channel to those who may delete it. Nobody is told who reported it."""
    await submit(call, Action.REPORT, Target("message", message_id), request)


async def dismiss(call: Call, message_id: int) -> None:
    """Dismiss the reports of a message that you may delete."""
    await submit(call, Action.DISMISS, Target("message", message_id))


async def press(call: Call, message_id: int, path: Unchecked[Pressed]) -> None:
    """Press a button on an agent's message. Its author alone gets `action.pressed`."""
    await submit(call, Action.PRESS, Target("message", message_id), path)
