"""A short run on two gateways passes the checker, and no longer does once a fault is planted in its history."""

import copy
import math
import pickle
import subprocess
import sys

import orjson
import pytest

from testbed.postgres import sql
from tests.faults.checker import Verdict, answers, audiences, check, credentials, replicas, sends, streams
from tests.faults.checker.facts import Facts
from tests.faults.checker.registers import YES
from tests.faults.history import Call
from tests.faults.machines import Deployment
from tests.faults.run import SETTINGS, Schedule, run, summary

PLANTED = {}


@pytest.fixture(scope="module")
def history():
    faults = ("kill api", "kill gateway", "kill fanout", "freeze gateway", "kill hearth serve", "crash Postgres")
    faults += ("cut a link to Postgres", "silence a link to Postgres")
    # Each planted fault checks the whole history again, so a large audience is left to the cluster's run.
    schedule = Schedule(
        seed=1, operations=1200, machine_faults=len(faults), link_faults=4, accounts=9, listeners=6, only=faults
    )
    with Deployment(cluster=False, gateways=2, **SETTINGS) as deployment:
        history = run(deployment, schedule)
        assert sql(deployment.database_url, "select from streams where id < 0"), "The run used no group stream."
    return history


def test_one_node_keeps_its_promises_under_faults(history):
    verdict = check(history)
    assert not verdict.breaches, f"{summary(history)}\n{verdict}"
    assert any(call.in_doubt for call in history.calls)
    framed = {call.action for call in history.calls if call.succeeded and call.connection is not None}
    assert framed >= {"send", "read", "edit", "delete", "react", "fetch"}


def test_the_checker_imports_nothing_of_hearth():
    loaded = subprocess.check_output([sys.executable, "-c", "import sys, tests.faults.checker; print(*sys.modules)"])
    assert b"hearth" not in {name.partition(b".")[0] for name in loaded.split()}


def breaks(promise):
    def register(plant):
        PLANTED[plant] = promise
        return plant

    return register


class Tamperer:
    """Holds a copy of a history, and in it one lasting message that a person sent in a channel over the socket."""

    def __init__(self, history):
        self.history = history = pickle.loads(pickle.dumps(history))
        pages = [call for call in self.fetches("server history") if history.kinds[call.account] == "human"]
        stored = {message["body"]: page for page in pages for message in page.answer["messages"]}
        events = streams.merge(history, Verdict())
        facts = Facts(history, events)
        messages = sends.match(history, events, facts, Verdict())

        def surely_lasts(message):
            """Whether its page had to show it, whatever became of the calls that got no answer."""
            if not (page := stored.get(message.body)):
                return False
            stands = not facts.holds(("gone", message.id), (0, math.inf))
            return stands and facts.sees_message(page.account, message, (page.began, page.ended)) == YES

        self.send = next(
            call
            for call in history.calls
            if call.status == 201 and call.connection and "channelId" in call.about
            if call.account not in facts.heard_until
            if history.kinds[call.account] == "human" and surely_lasts(messages[call.answer["messageId"]])
        )
        self.id, self.author = self.send.answer["messageId"], self.send.account
        self.page = stored[self.send.about["body"]]
        self.frames, self.at = self.delivery(self.author)
        self.seq, self.event = self.frames[self.at]

    def fetches(self, kind):
        fetched = [call for call in self.history.calls if call.action == "fetch" and call.succeeded]
        return [call for call in fetched if call.about["view"].kind == kind]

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


@breaks(streams.UNBROKEN)
def a_frame_is_dropped(t):
    del t.frames[t.at]


@breaks(streams.UNBROKEN)
def a_frame_comes_twice(t):
    t.frames.insert(t.at, t.frames[t.at])


@breaks(streams.SAME)
def a_replay_differs(t):
    replay = copy.copy(t.connections(t.author)[0])
    replay.since, replay.frames = t.seq - 1, [(t.seq, {"type": "notifications.read"})]
    t.history.connections.append(replay)


@breaks(streams.RESUMES)
def a_client_must_resync(t):
    t.frames.insert(0, (None, {"type": "resync.required"}))


@breaks(streams.ORDER)
def two_messages_change_places(t):
    def is_later(seq, event):
        return event["type"] == "message.created" and seq > t.seq and event["serverId"] == t.event["serverId"]

    seq, later = next(frame for each in t.connections(t.author) for frame in each.frames if is_later(*frame))
    t.rewrite(t.author, t.seq, later)
    t.rewrite(t.author, seq, t.event)


@breaks(streams.LIMITED)
def a_token_hears_another_server(t):
    t.pretend("limit", credential=t.send.credential, serverIds=[1])


@breaks(credentials.REVOKED)
def a_revoked_credential_lives_on(t):
    t.pretend("revoke", credential=t.send.credential)


@breaks(credentials.REVOKED)
def a_sign_in_outlasts_a_new_password(t):
    t.pretend_before_the_send("change password", currentPassword="old", newPassword="new")


@breaks(credentials.REVOKED)
def a_deleted_account_sends(t):
    t.pretend_before_the_send("delete account", password="any", caught_up=0)


@breaks(credentials.PASSWORDS)
def an_old_password_works(t):
    t.pretend_before_the_send("sign in", other=t.author, password="an old one")


@breaks(credentials.PASSWORDS)
def the_right_password_is_refused(t):
    first = next(call for call in t.history.calls if call.action == "sign in")
    first.status, first.content = 401, b'{"code": "wrong_password"}'


@breaks(credentials.SUSPENDED)
def a_suspended_account_sends(t):
    t.pretend("suspend", other=t.author, on=True)
    t.history.connections[:] = [each for each in t.history.connections if each.account != t.author]


@breaks(credentials.SUSPENDED)
def a_suspended_account_connects(t):
    t.history.calls[:] = [call for call in t.history.calls if call.account != t.author]
    t.pretend("suspend", other=t.author, on=True)


@breaks(credentials.SUSPENDED)
def a_socket_outlasts_a_suspension(t):
    t.history.connections.append(copy.copy(t.history.connections[t.send.connection]))
    t.history.connections[-1].frames = [(t.seq, t.event)]
    t.pretend_before_the_send("suspend", other=t.author, on=True)
    t.pretend_before_the_send("suspend", other=t.author, on=False)


@breaks(answers.NAMELESS)
def a_deleted_account_keeps_its_name(t):
    t.pretend("delete account", password="any", caught_up=0)


@breaks(sends.ONCE)
def a_retry_is_stored_again(t):
    t.rewrite(t.author, t.seq - 1, t.event | {"message": t.event["message"] | {"id": t.id - 1}})


@breaks(sends.ONCE)
def a_refused_send_is_delivered(t):
    for call in t.history.calls:
        if call.about.get("nonce") == t.send.about["nonce"]:
            call.status = 403


@breaks(sends.IN_ORDER)
def a_send_overtakes_an_earlier_one(t):
    t.history.calls.reverse()


@breaks(audiences.NO_LEAK)
def a_person_hears_the_agents_own_server(t):
    server = next(c.answer["id"] for c in t.history.calls if c.action == "create server")
    events = (event for each in t.history.connections for _, event in each.frames)
    secret = next(event for event in events if event["type"] == "message.created" and event["serverId"] == server)
    t.rewrite(t.author, t.seq - 1, {name: value for name, value in secret.items() if name != "nonce"})


@breaks(audiences.NO_LOSS)
def a_member_is_left_out(t):
    events = (frame for each in t.connections(t.page.account) for frame in each.frames)
    for seq, event in list(events):
        if event["type"] == "message.created" and "nonce" not in event:
            t.rewrite(t.page.account, seq, {"type": "notifications.read"})


@breaks(audiences.RACES)
def a_send_lands_after_a_ban(t):
    t.rewrite(t.author, t.seq - 1, {"type": "server.removed", "serverId": t.event["serverId"]})


@breaks(audiences.BLOCKS)
def a_blocked_message_shows(t):
    t.rewrite(t.author, t.seq - 1, {"type": "block.added", "account": {"id": t.author}})


@breaks(answers.STORED)
def an_acknowledged_message_is_lost(t):
    t.revise(t.page, lambda page: page.update(messages=[each for each in page["messages"] if each["id"] != t.id]))


@breaks(answers.KEPT)
def an_acknowledged_reaction_is_lost(t):
    t.pretend("react", message=t.id, emoji="😢", on=True)


@breaks(answers.MARKS)
def a_read_mark_goes_back(t):
    t.pretend("read", messageId=t.id)
    for call in t.fetches("channels"):
        t.revise(call, lambda channels: [channel.update(lastReadId=None) for channel in channels])


@breaks(answers.NO_FAULT)
def the_server_fails(t):
    t.send.status = 500


@breaks(replicas.EQUAL)
def an_unread_count_drifts(t):
    again = copy.copy(next(call for call in t.fetches("channels") if call.answer))
    t.revise(again, lambda channels: channels[0].update(unread=channels[0]["unread"] + 1))
    t.history.calls.append(again)


@pytest.mark.parametrize("plant", PLANTED)
def test_the_checker_finds_a_planted_fault(history, plant):
    plant(tamperer := Tamperer(history))
    assert PLANTED[plant] in check(tamperer.history).breaches


def test_each_check_has_a_planted_fault(history):
    assert set(check(history).checked) <= set(PLANTED.values())
