"""Each account has one unbroken stream of events, every connection shows a part of it, and all agree on order."""

from collections import defaultdict
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise

from tests.faults.checker.registers import NO

SAME = "a seq means the same on every connection"
UNBROKEN = "seq is unbroken"
RESUMES = "a connection resumes without a resync"
LIMITED = "a token gets only the events of its servers"
REVOKED = "a revoked credential gets nothing more"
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
    revoked_at = {
        event["tokenId"]: seq
        for stream in events.values()
        for seq, event in enumerate(stream, 1)
        if event["type"] == "token.revoked"
    }
    sent_at = {call.about["body"]: call.began for call in reversed(history.calls) if call.action == "send"}
    for connection in history.connections:
        if not connection.frames:
            continue
        controls = [frame for seq, frame in connection.frames if seq is None]
        resynced = any(frame["type"] == "resync.required" for frame in controls)
        verdict.require(RESUMES, not resynced, connection.account, connection.since)
        _check_numbers(connection, events[connection.account], facts, verdict)
        _check_revocation(connection, revoked_at, sent_at, facts, verdict)


def _check_numbers(connection, stream, facts, verdict):
    limits = facts.values(("limit", connection.credential), (connection.opened, connection.closed))
    at = connection.since
    for seq, frame in connection.frames:
        reached = seq or frame.get("lastSeq")
        if reached is not None and at is not None:
            skipped = stream[at : reached - bool(seq)]
            excused = all(not all(_passes(event, limit) for limit in limits) for event in skipped)
            verdict.require(UNBROKEN, excused and reached >= at + bool(seq), connection.account, at, reached, frame)
        if seq and None not in limits:
            verdict.require(LIMITED, any(_passes(frame, limit) for limit in limits), connection.credential, frame)
        at = reached


def _passes(event, limit):
    return (
        limit is None
        or event["type"].startswith(("token.", "block."))
        or event.get("serverId") in limit
        or (event["type"] == "notifications.read" and "serverId" not in event)
    )


def _check_revocation(connection, revoked_at, sent_at, facts, verdict):
    key = ("revoked", connection.credential)
    if facts.holds(key, (connection.opened, connection.closed)) == NO:
        verdict.require(REVOKED, connection.close_code != 4401, connection.credential, "was closed with 4401")
        return
    # The connection, and the send of each message that it got, must have begun before the revocation was certain.
    bodies = [frame["message"]["body"] for _, frame in connection.frames if frame["type"] == "message.created"]
    latest = max([connection.opened, *(sent_at.get(body, 0) for body in bodies)])
    verdict.require(REVOKED, facts.holds(key, (latest, latest), False), connection.credential, latest)
    last = max(seq or 0 for seq, _ in connection.frames)
    verdict.require(REVOKED, last <= revoked_at.get(connection.credential, last), connection.credential, last)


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
