"""Faults in storing and delivering messages, and in who may sign in."""

import copy

from tests.faults.checker import answers, audiences, credentials, reader, replicas, sends, streams
from tests.faults.planted.tamperer import breaks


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


@breaks(reader.NAMELESS)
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


@breaks(reader.STORED)
def an_acknowledged_message_is_lost(t):
    t.revise(t.page, lambda page: page.update(messages=[each for each in page["messages"] if each["id"] != t.id]))


@breaks(reader.KEPT)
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
