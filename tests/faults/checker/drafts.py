"""Who got each draft. Any may be lost, so nothing here requires one to arrive."""

from bisect import bisect_left
from collections import defaultdict

from tests.faults.checker.registers import NO, YES
from tests.faults.checker.sends import Message, among_agents
from tests.faults.history import LATE_SECONDS

AS_WRITTEN = "a draft is one that its author wrote, and never shows a person's text"
WATCHED = "a draft reaches only connections that watch its place"
ALLOWED = "a draft comes from someone who may send there, to someone who would get the message"

_PLACE = ("serverId", "channelId", "conversationId", "parentId")


def check(history, messages, facts, verdict):
    written, watches = defaultdict(list), defaultdict(list)
    for call in history.drafts:
        written[call.account, _list_of(call.about)].append(call)
    for call in facts.calls["watch"]:
        watches[call.connection].append(call)
    for serial, connection in enumerate(history.connections):
        for heard, draft in connection.drafts:
            author = draft["author"]["id"]
            source = _earliest_source(draft, heard, written[author, _list_of(draft)], facts.kinds[author])
            verdict.require(AS_WRITTEN, source, connection.account, draft)
            verdict.require(WATCHED, _is_watched(draft, heard, watches[serial]), connection.account, heard, draft)
            if source:
                message = Message(0, author, *(draft[field] for field in _PLACE), "", (source.began, heard))
                message.among_agents = among_agents(message, messages.get(message.parent), facts)
                verdict.require(ALLOWED, _is_allowed(message, connection, facts), connection.account, message)


def _list_of(place):
    return place.get("parentId") or place.get("channelId") or place["conversationId"]


def _earliest_source(draft, heard, calls, kind):
    """The first of these calls that the draft could have come from."""
    first = bisect_left(calls, heard - 2 * LATE_SECONDS, key=lambda call: call.began)  # It may be late on each side.
    for call in calls[first:]:
        text = call.about["text"]
        if call.began < heard and draft["text"] == ("" if text and kind == "human" else text):
            return call
    return None


def _is_watched(draft, heard, watches):
    """A connection's frames are applied in order, so only its last acknowledged watch and later ones can hold."""
    places = {draft[field] for field in _PLACE[1:]}
    for watch in reversed(watches):
        if watch.began < heard and not places.isdisjoint(watch.about["ids"]):
            return True
        if watch.succeeded and watch.ended < heard:
            return False
    return False


def _is_allowed(message, connection, facts):
    span, home = message.span, message.server or message.conversation
    return (
        all(facts.sees_message(account, message, span) != NO for account in (message.author, connection.account))
        and facts.is_timed_out(message.author, message.server, span) != YES
        and facts.holds(("blocks", connection.account, message.author), span) != YES
        and any(limit is None or home in limit for limit in facts.values(("limit", connection.credential), span))
    )
