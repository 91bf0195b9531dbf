"""Faults in following, finding and moderating. Most change what happened on the tour."""

import copy

from tests.faults.checker import audiences, audit, moderation, reader, replicas, search, threads
from tests.faults.planted.tamperer import breaks


def _first_with(t, kind, field):
    return next(call for call in t.fetches(kind) if call.answer[field])


@breaks(threads.FOLLOWED)
def an_author_does_not_follow_their_thread(t):
    t.revise(_first_with(t, "threads", "threads"), lambda page: page["threads"].clear())


@breaks(threads.FOLLOWED)
def stopping_following_is_lost(t):
    t.revise(t.fetches("follow")[0], lambda follow: follow.update(following=True))


@breaks(threads.UNREAD)
def a_read_reply_is_counted(t):
    t.revise(_first_with(t, "threads", "threads"), lambda page: page["threads"][0].update(unread=1))


@breaks(replicas.EQUAL)
def a_threads_count_drifts(t):
    t.history.calls.append(again := copy.copy(_first_with(t, "threads", "threads")))
    t.revise(again, lambda page: page["threads"][0].update(unread=1))


@breaks(reader.KEPT)
def a_pin_is_lost(t):
    t.revise(t.fetches("pins")[0], list.clear)


def _lose_from_channels(t, **fields):
    mute = t.first("mute")
    fetch = next(call for call in t.fetches("channels") if call.began > mute.ended and call.account == mute.account)
    t.revise(fetch, lambda channels: [channel.update(fields) for channel in channels])


@breaks(reader.KEPT)
def a_mute_is_lost(t):
    _lose_from_channels(t, muted=False)


@breaks(reader.KEPT)
def a_topic_is_lost(t):
    _lose_from_channels(t, topic=None)


@breaks(reader.KEPT)
def a_display_name_is_lost(t):
    t.revise(t.fetches("pins")[0], lambda pins: pins[0]["author"].pop("displayName"))


@breaks(search.WORDS)
def a_word_is_not_found(t):
    t.revise(t.fetches("words")[0], lambda page: page["results"].clear())


@breaks(moderation.TIMED_OUT)
def rejoining_ends_a_timeout(t):
    next(call for call in t.history.calls if call.code == "timed_out" and call.action == "react").status = 204


@breaks(moderation.TIMED_OUT)
def someone_else_is_timed_out(t):
    t.first("time out").about["other"] = 1


@breaks(audiences.RACES)
def a_send_lands_after_a_timeout(t):
    server = t.fetches("servers")[0].answer[0] | {"id": t.event["serverId"], "showAgents": True}
    server["timeout"] = {"reason": t.first("time out").about["reason"]}
    t.rewrite(t.author, t.seq - 1, {"type": "server.updated", "serverId": server["id"], "server": server})


@breaks(moderation.BANNED)
def a_former_member_comes_back_from_a_ban(t):
    next(call for call in t.history.calls if call.code == "banned").status = 200


@breaks(reader.KEPT)
def a_message_outlasts_its_authors_ban(t):
    before, after = t.fetches("feed")[:2]
    after.content = before.content


@breaks(moderation.REPORTS)
def a_report_is_lost(t):
    t.revise(t.fetches("reports")[0], lambda page: page["reports"].clear())


@breaks(moderation.REPORTS)
def a_dismissed_report_stays(t):
    before, after = t.fetches("reports")[:2]
    after.content = before.content


@breaks(moderation.ANONYMOUS)
def a_report_names_its_reporter(t):
    t.revise(t.fetches("reports")[0], lambda page: page["reports"][0].update(by=t.first("report").account))


@breaks(audit.RECORDED)
def an_audit_entry_is_lost(t):
    t.revise(t.fetches("audit")[0], lambda page: page["entries"].pop(0))


@breaks(audit.RECORDED)
def an_audit_entry_is_doubled(t):
    t.revise(t.fetches("audit")[0], lambda page: page["entries"].append(page["entries"][0]))


@breaks(audit.DISCREET)
def the_audit_log_names_a_private_channel(t):
    t.history.calls.append(again := copy.copy(t.fetches("audit")[0]))
    again.account = t.first("time out").about["other"]
