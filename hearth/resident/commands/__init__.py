"""The `/commands`, for chat and the command line alike."""

import re
from collections.abc import Awaitable, Callable
from typing import NamedTuple

from hearth.resident import wording
from hearth.resident.commands import knowledge, status, steering
from hearth.resident.commands.invocation import Invocation
from hearth.resident.policy.access import Declined, permit
from hearth.resident.policy.profile import Tier

_NUMBER = r"#?(\d{1,15})"
_ANY_NUMBER = f"(?:{_NUMBER})?"


class Command(NamedTuple):
    usage: str
    purpose: str
    argument: str
    """A regular expression for the text after the command's name. Its groups are passed to `obey`."""
    obey: Callable[..., Awaitable[str]]
    tier: Tier | None
    """The grant that it needs. None for commands that anyone may use, such as stopping their own task."""
    people_only: bool = False


async def _help(invocation: Invocation) -> str:
    lines = [f"{command.usage}: {command.purpose}" for command in COMMANDS.values()]
    return "\n".join(
        [
            f"Write @{invocation.resident.me.username} and what you need. Your account is {invocation.account.id}.",
            *lines,
        ]
    )


_ALL = [
    Command("/help", "this list", "", _help, None),
    Command("/status", "my model, library, limits and problems", "", status.status, "read"),
    Command("/sources", "the sources of my last answer in this thread", "", knowledge.sources, "read"),
    Command("/tasks", "your latest tasks here", "", steering.tasks, None),
    Command("/steer [#task] words", "correct a task", r"(?:#(\d{1,15})\s+)?([^#].*)", steering.steer, "read"),
    Command("/stop [task]", "stop a task", _ANY_NUMBER, steering.stop, None),
    Command("/resume [task]", "go on with a paused task, or reopen one", _ANY_NUMBER, steering.resume, "read"),
    Command("/approve [request]", "allow a change that you asked for", _ANY_NUMBER, steering.approve, "change", True),
    Command("/deny [request]", "refuse it", _ANY_NUMBER, steering.deny, None, True),
    Command("/memory [words]", "the facts that I remember here", "(.*)", knowledge.facts, "read"),
    Command("/forget fact", "remove a fact, by its number", _NUMBER, knowledge.forget, "read"),
    Command("/revert commit", "undo my commit in the library", "([0-9a-f]{6,40})", knowledge.revert, "change", True),
]
COMMANDS = {command.usage.split()[0]: command for command in _ALL}


def find(text: str, name: str) -> tuple[Command, str] | None:
    """The command that opens a message, perhaps after a mention of the agent, and the text that follows it."""
    first, *rest = wording.without_opening_mention(text.strip(), name).split(maxsplit=1) or [""]
    command = COMMANDS.get(first.lower())
    return command and (command, "".join(rest))


async def obey(invocation: Invocation, command: Command, argument: str) -> str:
    """Run a command and return its answer, which may be empty. A refusal is raised as `Declined`."""
    if command.people_only and invocation.account.kind != "human":
        raise Declined("That command is for people only.")
    if command.tier:
        permit(invocation.resident.profile, invocation.account.id, command.tier)
    if not (parts := re.fullmatch(command.argument, argument, re.DOTALL | re.IGNORECASE | re.ASCII)):
        raise Declined(f"Usage: {command.usage} ({command.purpose}).")
    return await command.obey(invocation, *parts.groups())
