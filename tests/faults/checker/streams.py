"""Each account has one unbroken stream of events, every connection shows a part of it, and all agree on order."""

from collections import defaultdict
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise

from tests.faults.checker.registers import MAYBE, NO, YES

SAME = "a seq means the same on every connection"
UNBROKEN = "seq is unbroken"
RESUMES = "a connection resumes without a resync"
LIMITED = "a token gets only the events of its servers"
ORDER = "everyone sees one order"


def merge(history, verdict):
    """Each account's events; the one with seq n is at index n - 1."""
    numbered = {account: {} for account in history.kinds}
    for connection in history.connections:
        known = numbered[connection.account]
        for seq, event in connection.frames:
            if seq in known:
                verdict.require(SAME, known[seq] == event, connection.account, seq, known[seq], event)
            elif seq is not None:
                known[seq] = event
    told = defaultdict(int)
    for call in history.calls:
        told[call.account] = max(told[call.account], call.seq or 0)
    events = {}
    for account, known in numbered.items():
        seqs = range(1, max([told[account], *known]) + 1)
        verdict.require(UNBROKEN, len(known) == len(seqs), account, "never got", sorted(set(seqs) - set(known))[:9])
        events[account] = [known.get(seq, {"type": "missing"}) for seq in seqs]
    return events


def check_connections(history, events, facts, verdict):
    verdict.require(UNBROKEN, not history.left_behind, "never caught up", history.left_behind)
    for connection in history.connections:
        if not connection.frames:
            continue
        controls = [frame for seq, frame in connection.frames if seq is None]
        resynced = any(frame["type"] == "resync.required" for frame in controls)
        verdict.require(RESUMES, not resynced, connection.account, connection.since)
        _check_numbers(connection, events[connection.account], facts, verdict)


def _check_numbers(connection, stream, facts, verdict):
    limits = facts.values(("limit", connection.credential), (connection.opened, connection.closed))
    at = connection.since

    def passes(event):
        """How surely the event passes each limit that the token may have had."""
        return [_passes(event, limit, connection, facts) for limit in limits]

    for seq, frame in connection.frames:
        reached = seq or frame.get("lastSeq")
        if reached is not None and at is not None:
            skipped = stream[at : reached - bool(seq)]
            excused = all(min(passes(event)) != YES for event in skipped)
            verdict.require(UNBROKEN, excused and reached >= at + bool(seq), connection.account, at, reached, frame)
        if seq and None not in limits:
            verdict.require(LIMITED, max(passes(frame)) != NO, connection.credential, frame)
        at = reached


def _passes(event, limit, connection, facts):
    if limit is None:
        return YES
    if event["type"] == "account.updated" and not event.get("serverId"):
        # Of those outside its servers, a limited token knows only its own account and those that it blocks.
        me, renamed = connection.account, event["account"]["id"]
        return YES if renamed == me else min(MAYBE, facts.holds(("blocks", me, renamed), (0, connection.closed)))
    return YES * (
        event["type"].startswith(("token.", "block."))
        or event.get("serverId") in limit
        or (event["type"] == "notifications.read" and "serverId" not in event)
    )


def check_order(events, verdict):
    order = TopologicalSorter()
    for account, stream in events.items():
        messages = [event["message"] for event in stream if event["type"] == "message.created"]
        latest = defaultdict(int)
        for message in messages:
            home = message["serverId"] or message["conversationId"]
            verdict.require(ORDER, message["id"] > latest[home], account, "got", message["id"], "after", latest[home])
            latest[home] = message["id"]
        for earlier, later in pairwise(messages):
            order.add(later["id"], earlier["id"])
    try:
        order.prepare()
    except CycleError as error:
        verdict.require(ORDER, False, "accounts disagree about", error.args[1])
