"""The means of changing a recorded history."""

import math
import pickle

import orjson

from tests.faults.checker import Verdict, sends, streams
from tests.faults.checker.facts import Facts
from tests.faults.checker.registers import YES
from tests.faults.history import Call

PLANTED = {}


def breaks(promise):
    def register(plant):
        PLANTED[plant] = promise
        return plant

    return register


def _fetches(history, kind):
    fetched = [call for call in history.calls if call.action == "fetch" and call.succeeded]
    return [call for call in fetched if call.about["view"].kind == kind]


def lasting_send(history):
    """The call that sent a lasting message, by a person, in a channel, over the socket; and the last page with it."""
    pages = [call for call in _fetches(history, "server history") if history.kinds[call.account] == "human"]
    stored = {message["body"]: page for page in pages for message in page.answer["messages"]}
    events = streams.merge(history, Verdict())
    facts = Facts(history, events)
    messages = sends.match(history, events, facts, Verdict())

    def surely_lasts(message):
        """Whether its page had to show it, whatever became of the calls that got no answer."""
        if not (page := stored.get(message.body)):
            return False
        stands = not facts.holds(("gone", message.id), (0, math.inf))
        return stands and facts.sees_message(page.account, message, page.span) == YES

    send = next(
        call
        for call in history.calls
        if call.status == 201 and call.connection and "channelId" in call.about
        if call.account not in facts.heard_until
        if history.kinds[call.account] == "human" and surely_lasts(messages[call.answer["messageId"]])
    )
    return send, stored[send.about["body"]]


class Tamperer:
    """Holds a copy of a history, and of its `lasting_send`."""

    def __init__(self, history, send, page):
        self.history, self.send, self.page = pickle.loads(pickle.dumps((history, send, page)))
        self.id, self.author = self.send.answer["messageId"], self.send.account
        self.frames, self.at = self.delivery(self.author)
        self.seq, self.event = self.frames[self.at]

    def fetches(self, kind):
        return _fetches(self.history, kind)

    def first(self, action):
        """For the actions of the tour, this is the tour's call, which no fault or race has left in doubt."""
        return next(call for call in self.history.calls if call.action == action)

    def events(self, type):
        """The account, the seq and the event, for each delivery of this type."""
        deliveries = ((each.account, *frame) for each in self.history.connections for frame in each.frames)
        return [delivery for delivery in deliveries if delivery[2]["type"] == type]

    def connections(self, account):
        return [connection for connection in self.history.connections if connection.account == account]

    def delivery(self, account):
        return next(
            (connection.frames, at)
            for connection in self.connections(account)
            for at, (_, event) in enumerate(connection.frames)
            if event["type"] == "message.created" and event["message"]["id"] == self.id
        )

    def rewrite(self, account, seq, event):
        """Replace the event with this seq on all of the account's connections."""
        for connection in self.connections(account):
            connection.frames[:] = [(at, event if at == seq else old) for at, old in connection.frames]

    def event_at(self, account, seq):
        return next(event for each in self.connections(account) for at, event in each.frames if at == seq)

    def pretend(self, action, **about):
        """Add a call in which the author did this, before everything else in the history."""
        self.history.calls.append(call := Call(self.author, 0, action, about, began=0, ended=0, status=204))
        return call

    def pretend_before_the_send(self, action, **about):
        call = self.pretend(action, **about)
        call.began, call.ended = self.send.began - 2e-6, self.send.began - 1e-6
        return call

    def revise(self, call, change):
        change(answer := call.answer)
        call.content = orjson.dumps(answer)
