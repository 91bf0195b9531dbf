"""Who may call and listen: revocation, passwords, suspension and deleted accounts."""

from collections import defaultdict

from tests.faults.checker.registers import NO, YES

REVOKED = "a revoked credential gets nothing more"
SUSPENDED = "a suspended account gets nothing until it is restored"
PASSWORDS = "the current password works, and no other"

_WITH_PASSWORD = {"sign in": "password", "delete account": "password", "change password": "currentPassword"}


def check(history, events, facts, verdict):
    suspensions = defaultdict(list)
    for call in history.calls:
        _check_call(call, facts, verdict)
        if call.action == "suspend" and call.about["on"] and call.succeeded:
            suspensions[call.about["other"]].append(call)
    revoked_at = {
        event["tokenId"]: seq
        for stream in events.values()
        for seq, event in enumerate(stream, 1)
        if event["type"] == "token.revoked"
    }
    sent_at = {call.about["body"]: call.began for call in reversed(history.calls) if call.action == "send"}
    for connection in history.connections:
        if connection.frames:
            _check_connection(connection, revoked_at, sent_at, suspensions[connection.account], facts, verdict)


def _check_call(call, facts, verdict):
    span = call.span
    if field := _WITH_PASSWORD.get(call.action):
        right = facts.holds(("password", call.about.get("other", call.account)), span, call.about[field])
        if call.succeeded or call.code == "wrong_password":
            verdict.require(PASSWORDS, right != (NO if call.succeeded else YES), call)
    if call.action != "sign in" and (call.succeeded or call.status == 401):
        revoked = facts.holds(("revoked", call.credential), span)
        suspended = facts.holds(("suspended", call.account), span)
        verdict.require(REVOKED, revoked != YES if call.succeeded else revoked or suspended, call)
        verdict.require(SUSPENDED, not call.succeeded or suspended != YES, call)


def _check_connection(connection, revoked_at, sent_at, suspensions, facts, verdict):
    revoked, suspended = ("revoked", connection.credential), ("suspended", connection.account)
    if all(facts.holds(key, (connection.opened, connection.closed)) == NO for key in (revoked, suspended)):
        verdict.require(REVOKED, connection.close_code != 4401, connection.credential, "was closed with 4401")
        return
    # The connection, and the send of each message that it got, must have begun before the revocation was certain.
    bodies = [frame["message"]["body"] for _, frame in connection.frames if frame["type"] == "message.created"]
    latest = max([connection.opened, *(sent_at.get(body, 0) for body in bodies)])
    verdict.require(REVOKED, facts.holds(revoked, (latest, latest), False), connection.credential, latest)
    last = max(seq or 0 for seq, _ in connection.frames)
    verdict.require(REVOKED, last <= revoked_at.get(connection.credential, last), connection.credential, last)

    # A suspension admits no connection, and ends for good those that were open.
    admitted = facts.holds(suspended, (connection.opened, connection.first_heard), False)
    outlived = [call for call in suspensions if connection.first_heard < call.began and call.ended < latest]
    verdict.require(SUSPENDED, admitted and not outlived, connection.account, connection.opened, outlived)
