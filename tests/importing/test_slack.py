import pytest

from hearth.importing.report import Kept, LeftOut
from hearth.models.errors import Conflict
from testbed.exports import START, new_key, slack_channel, slack_message, slack_time, slack_user, write_slack
from testbed.things import each
from tests.importing.operator import MINUTE, channels_of, member_shown_as, show_agents


def people():
    team = new_key()
    return [
        slack_user(team, "U1", "k._", "Kay"),
        slack_user(team, "U2", "lee", "Lee"),
        slack_user(team, "U3", "quiet", "Quiet"),
        slack_user(team, "U4", "gone", "Gone", deleted=True),
    ]


def at(n):
    return START + n * MINUTE


async def test_what_is_kept(operator, ana):
    file = {"name": "plan.pdf", "url_private": "https://files.example/plan.pdf?t=xoxe-1-2-abc"}
    reactions = [
        {"name": "+1::skin-tone-3", "users": ["U2"], "count": 2},
        {"name": "eyes", "users": ["U2"], "count": 1},
    ]
    messages = [
        slack_message(at(0), "U1", "<@U1> has joined the channel", subtype="channel_join"),
        slack_message(
            at(1), "U1", "<@U2> <@U3> a &amp; b <https://x.example|x> <#C1> <#G1> <!here>", reactions=reactions
        ),
        slack_message(at(2), "U2", "reply", thread_ts=slack_time(at(1)), edited={"ts": slack_time(at(9))}),
        slack_message(at(3000), "U4", "loud", thread_ts=slack_time(at(1)), subtype="thread_broadcast"),
        slack_message(at(4), "USLACKBOT", "This message was deleted.", subtype="tombstone"),
        slack_message(at(5), "U9", "orphan", thread_ts=slack_time(at(4)), user_profile={"real_name": "Guest"}),
        slack_message(at(6), "U2", "", files=[file, {"mode": "tombstone"}], pinned_to=["C1"]),
        {"ts": slack_time(at(7)), "subtype": "bot_message", "username": "CI", "attachments": [{"text": "Passed"}]},
    ]
    folder = write_slack(
        operator.folder / "Kiln Club Slack export Mar 1 2021 - Mar 9 2021",
        people(),
        [slack_channel("C1", "dev_ops", topic="Ask <@U2>")],
        {"dev_ops": messages},
        groups=[slack_channel("G1", "layoffs")],
    )
    report = operator.run("slack", folder, ana)

    assert (await ana.get(f"/servers/{report.server_id}")).name == "Kiln Club"
    channel, lee = (await channels_of(ana, report))["dev-ops"], await member_shown_as(ana, report, "Lee")
    assert channel.topic == "Ask @Lee"
    first, placeholder, upload = await ana.history(channel)
    assert first.body == f"@{lee.username} @Quiet a & b x (https://x.example) #dev-ops #G1 @here"
    assert first.has(replyCount=2, reactions=[{"emoji": "👍", "count": 1, "mine": False}])
    assert [(reply.body, bool(reply.editedAt)) for reply in await ana.history(first)] == [
        ("reply", True),
        ("loud", False),
    ]
    [orphan] = await ana.history(placeholder)
    assert (placeholder.deleted, orphan.author.displayName) == (True, "Guest")
    assert upload.has(body="Attachment: plan.pdf https://files.example/plan.pdf", pinned=True)
    names = [member.get("displayName") for member in await ana.get(f"/servers/{report.server_id}/members")]
    assert set(names) == {None, "Kay", "Lee", "Guest"}
    await show_agents(ana, report)
    assert (await ana.history(channel))[-1].body == "Passed"
    assert (report.kept[Kept.MESSAGES], report.kept[Kept.BY_BOTS], await ana.unread(channel)) == (6, 1, 0)
    kinds = LeftOut.JOINS, LeftOut.DELETED, LeftOut.LOST_FILES, LeftOut.OTHER_REACTIONS, LeftOut.NAMELESS_REACTIONS
    assert +report.left_out == dict.fromkeys(kinds, 1)


async def test_private_channels_keep_their_members_and_direct_messages_stay_out(operator, ana):
    folders = ["general", "marked", "D1", "mpdm-a--b-1", "stray"]
    folder = write_slack(
        operator.new_folder(),
        people(),
        [slack_channel("C2", "marked", ["U2"]) | {"is_private": True}],
        {name: [slack_message(at(n), "U1", f"in {name}")] for n, name in enumerate(folders)},
        groups=[slack_channel("G1", "general", ["U1", "U3", "U4"])],
        dms=[{"id": "D1"}],
        mpims=[slack_channel("G2", "mpdm-a--b-1")],
    )
    report = operator.run("slack", folder, ana)
    channels = await channels_of(ana, report)
    assert {name: (each.private, await ana.bodies(each)) for name, each in channels.items()} == {
        "general": (False, []),
        "marked": (True, ["in marked"]),
        "general-private": (True, ["in general"]),
    }
    owner, *members = (await ana.get(channels["general-private"] / "access")).members
    assert (owner.id, sorted(each(members, "displayName"))) == (ana.id, ["Kay", "Quiet"])
    assert +report.left_out == {LeftOut.DIRECT: 2, LeftOut.UNLISTED: 1}


async def test_a_top_up_adds_nothing_to_a_public_channel_that_has_become_private(operator, ana):
    users, plans = people(), slack_channel("C1", "plans", ["U1"])
    messages = {"plans": [slack_message(at(1), "U1", "open")]}
    report = operator.run("slack", write_slack(operator.new_folder(), users, [plans], messages), ana)
    messages["plans"].append(slack_message(at(2), "U1", "closed"))
    later = write_slack(operator.new_folder(), users, [], messages, groups=[plans])
    with pytest.raises(Conflict, match="plans was imported as public; delete it"):
        operator.run("slack", later, ana)

    await ana.delete((await channels_of(ana, report))["plans"])
    operator.run("slack", later, ana)
    channel = (await channels_of(ana, report))["plans"]
    assert (channel.private, await ana.bodies(channel)) == (True, ["open", "closed"])
