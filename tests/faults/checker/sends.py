"""Matches each message to the calls that sent it."""

from collections import defaultdict
from dataclasses import dataclass

from tests.faults.checker.facts import labels_in
from tests.faults.checker.registers import MAYBE, NO, YES
from tests.faults.history import LATE_SECONDS

ONCE = "an acknowledged write happens exactly once, and a refused one never"
IN_ORDER = "one connection's sends are applied in order"


@dataclass(slots=True)
class Message:
    id: int
    author: int
    server: int | None
    channel: int | None
    conversation: int | None
    parent: int | None
    body: str
    span: tuple[float, float]
    """The earliest and the latest time at which it may have been committed."""
    buttons: tuple[str, ...] = ()
    among_agents: int = NO

    @property
    def list(self):
        return self.parent or self.channel or self.conversation


def match(history, events, facts, verdict):
    """Returns the messages, keyed by id and in order of id."""
    attempts, echoes, messages = defaultdict(list), defaultdict(list), {}
    for call in history.calls:
        if call.action == "send":
            attempts[call.account, call.about["nonce"]].append(call)
    for account, stream in events.items():
        for event in stream:
            if "nonce" in event:
                verdict.require(ONCE, (account, event["nonce"]) in attempts, account, "got another's nonce", event)
                echoes[account, event["nonce"]].append(event["message"])
    for key, calls in attempts.items():
        _check_outcome(calls, echoes[key], verdict)
        messages |= {echo["id"]: _message(echo, calls) for echo in echoes[key]}
    for name, ids in facts.named.items():
        verdict.require(ONCE, len(ids) <= 1, name, "was created as", ids)
    _check_order(history, messages, verdict)
    messages = dict(sorted(messages.items()))
    facts.note_messages(messages)
    for message in messages.values():
        message.among_agents = among_agents(message, messages.get(message.parent), facts)
    return messages


def _id_in(call):
    return (answer := call.answer).get("messageId") or answer["id"]


def _check_outcome(calls, echoes, verdict):
    about, ids = calls[0].about, [echo["id"] for echo in echoes]
    if acknowledged := {_id_in(call) for call in calls if call.succeeded}:
        right = ids == list(acknowledged) and sum(call.status == 201 for call in calls) <= 1
    else:
        right = len(ids) <= any(call.in_doubt for call in calls)
    fields = about.keys() & {"body", "channelId", "conversationId", "parentId"}
    right &= all(echo[field] == about[field] for echo in echoes for field in fields)
    right &= all(labels_in(echo) == labels_in(about) for echo in echoes)
    verdict.require(ONCE, right, calls, echoes)


def _message(echo, calls):
    sure = [call.ended for call in calls if call.succeeded]
    span = (calls[0].began, min(sure) if sure else max(call.ended for call in calls) + LATE_SECONDS)
    place = [echo[field] for field in ("serverId", "channelId", "conversationId", "parentId")]
    return Message(echo["id"], calls[0].account, *place, calls[0].about["body"], span, labels_in(calls[0].about))


def among_agents(message, parent, facts):
    if facts.kinds[message.author] == "agent":
        return YES
    if parent is None:
        return NO
    # A deleted parent may have been a placeholder that only those who see agents could see.
    return max(parent.among_agents, min(MAYBE, facts.holds(("gone", parent.id), message.span)))


def _check_order(history, messages, verdict):
    latest = defaultdict(int)
    for call in history.calls:
        if call.status == 201 and call.connection is not None and (message := messages.get(_id_in(call))):
            key = (call.connection, message.server or message.conversation)
            verdict.require(IN_ORDER, message.id > latest[key], call)
            latest[key] = message.id
