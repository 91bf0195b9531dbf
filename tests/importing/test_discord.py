from datetime import datetime

import pytest

from hearth.importing.report import Kept, LeftOut
from hearth.models.errors import Invalid
from testbed.exports import discord_reaction, discord_user
from testbed.things import each
from tests.importing.operator import channels_of, member_shown_as, show_agents

MIRA, TOMAS = discord_user("mira.k", "Mira K"), discord_user("tomas", "Tomáš 🔥")
DICE = discord_user("Dice", is_bot=True)


async def test_what_is_kept(operator, ana):
    said = operator.said
    first = said(MIRA, "Cone 6 or 10?", isPinned=True, timestampEdited="2022-01-01T00:00:00.1234567+01:00")
    first["reactions"] = [
        discord_reaction("👍🏽", TOMAS),
        discord_reaction("👍", TOMAS, MIRA),
        discord_reaction("❤", count=3),
        discord_reaction("🔥", TOMAS),
    ]
    messages = [
        first,
        said(TOMAS, "@Mira K see #chill talk", type="Reply", reference={"messageId": first["id"]}, mentions=[MIRA]),
        said(MIRA, f"<@{TOMAS['id']}> <#11> @{ana.name}", type="Reply", reference={"messageId": None}),
        said(TOMAS, "", attachments=[{"fileName": "pot.png", "url": "https://cdn.example/pot.png"}]),
        said(MIRA, "https://glaze.example", embeds=[{"title": "Glazes"}]),
        said(MIRA, "", forwardedMessage={"content": "old news"}, stickers=[{"name": "wave"}]),
        said(TOMAS, "Joined the server.", type="GuildMemberJoin"),
        said(MIRA, "Pinned a message.", type="ChannelPinnedMessage", reference={"messageId": first["id"]}),
        said(MIRA, " \u200b"),
    ]
    report = operator.discord(ana, operator.file(11, "chill talk", messages, topic=" Anything ", category="Lounge"))

    channels = await channels_of(ana, report)
    assert list(channels) == ["general", "chill-talk"]
    assert channels["chill-talk"].has(topic="Anything", category="Lounge", unread=0, private=False)
    mira, tomas = [await member_shown_as(ana, report, name) for name in ("Mira K", "Tomáš 🔥")]
    assert mira.username.startswith("mira_k")
    history = await ana.history(channels["chill-talk"])
    assert each(history, "body") == [
        "Cone 6 or 10?",
        f"Replying to @{mira.username}:\n@{mira.username} see #chill-talk",
        f"Replying to an earlier message:\n@{tomas.username} #chill-talk @{ana.name}",
        "Attachment: pot.png https://cdn.example/pot.png",
        "https://glaze.example",
        "Forwarded:\nold news\nSticker: wave",
    ]
    assert history[0].has(pinned=True, reactions=[{"emoji": "👍", "count": 2, "mine": False}])
    assert datetime.fromisoformat(history[0].editedAt) == datetime.fromisoformat("2021-12-31T23:00:00.123456Z")
    assert await ana.inbox() == []
    assert await ana.search("one 6") == ["Cone 6 or 10?"]
    assert each(each((await ana.get("/search/words", q="10 cone")).results, "message"), "id") == [history[0].id]
    assert +report.left_out == {
        LeftOut.JOINS: 1,
        LeftOut.NOTICES: 1,
        LeftOut.EMPTY: 1,
        LeftOut.OTHER_REACTIONS: 1,
        LeftOut.NAMELESS_REACTIONS: 3,
        LeftOut.PREVIEWS: 1,
    }
    assert report.kept[Kept.REACTIONS] == 2


async def test_threads_start_from_their_message_or_their_title(operator, ana):
    said = operator.said
    starter, notice = said(MIRA, "Kiln repairs"), said(MIRA, "Started a thread.", type="ThreadCreated")
    general, forum = operator.file(10, "general", [starter, notice]), operator.file(12, "help", [])
    post = said(TOMAS, "It cracked.")
    report = operator.discord(
        ana,
        general,
        operator.thread(starter["id"], "Fixes", general, [said(MIRA, "", type="21"), said(TOMAS, "New element")]),
        operator.thread(notice["id"], "Open day", general, [said(TOMAS, "Saturday?")]),
        operator.thread(post["id"], "Why?", forum, [post, said(MIRA, "Too fast")]),
    )
    threads = [
        (name, parent.body, parent.replyCount, await ana.bodies(parent))
        for name, channel in (await channels_of(ana, report)).items()
        for parent in await ana.history(channel)
    ]
    assert threads == [
        ("general", "Kiln repairs", 1, ["New element"]),
        ("general", "Open day", 1, ["Saturday?"]),
        ("help", "Why?\nIt cracked.", 1, ["Too fast"]),
    ]
    assert report.left_out[LeftOut.THREAD_NAMES] == 1


async def test_nothing_private_becomes_public(operator, ana, ben):
    said = operator.said
    general, public = operator.file(10, "general", [said(MIRA, "secret 1")]), operator.file(13, "Общий", [])
    report = operator.discord(
        ana,
        general,
        public,
        operator.file(11, "🔒 mod talk", [said(MIRA, "secret 2")]),
        operator.file(12, "mod-talk", [said(MIRA, "secret 3")]),
        operator.thread(20, "Aside", general, [said(MIRA, "secret 4")]),
        operator.thread(21, "Hush", public, [said(MIRA, "never")], type="GuildPrivateThread"),
        operator.file(22, "Tomas", [said(TOMAS, "never")], type="DirectTextChat"),
        private=[" #General, mod-talk,"],
    )
    await ben.post("/servers/join", code=(await ana.get(f"/servers/{report.server_id}/invite")).code)
    assert list(await channels_of(ben, report)) == ["general", "obshchiy"]
    assert sorted(report.private) == ["general-private", "mod-talk", "mod-talk-2"]
    assert (await ben.search("secret"), len(await ana.search("secret")), await ana.search("never")) == ([], 4, [])
    assert +report.left_out == {LeftOut.DIRECT: 1, LeftOut.PRIVATE_THREADS: 1}
    for typed in ("general,mods", ""):
        with pytest.raises(Invalid, match="No channel is named"):
            operator.discord(ana, general, private=[typed])


@pytest.mark.parametrize("private", [(), ["rolls"]])
async def test_bots_posts_are_agent_traffic(operator, ana, ben, private):
    roll = operator.said(DICE, "", type="20", embeds=[{"title": "Rolled", "description": "17"}])
    rolls = operator.file(10, "rolls", [operator.said(MIRA, "go", reactions=[discord_reaction("🎉", DICE)]), roll])
    thread = operator.thread(roll["id"], "Rolled", rolls, [operator.said(MIRA, "lucky")])
    report = operator.discord(ana, rolls, thread, private=private)
    assert (report.kept[Kept.BY_BOTS], report.kept[Kept.UNDER_BOTS]) == (1, 1)
    assert "Show agent activity" in str(report)
    channel = (await channels_of(ana, report))["rolls"]
    await ben.post("/servers/join", code=(await ana.get(f"/servers/{report.server_id}/invite")).code)
    if private:
        await ana.post(channel / "members", username=ben.name)

    await show_agents(ana, report)
    anas, bens = await ana.connect(), await ben.connect()
    post, _ = await ana.history(channel)
    assert (post.body, post.author.kind, await ana.bodies(post)) == ("Rolled\n17", "agent", ["lucky"])
    await ana.send(post, "again")
    assert "message.created" in await anas.types()
    assert each(await ana.history(channel), "replyCount") == [2, 0]
    assert await bens.events() == []
    assert [(message.body, message.reactions) for message in await ben.history(channel)] == [("go", [])]

    await ana.patch(f"/servers/{report.server_id}", allowAgents=False)
    await ana.patch(f"/servers/{report.server_id}", allowAgents=True)
    await ben.put(f"/servers/{report.server_id}/view", showAgents=True)
    await anas.events()
    await ben.react(post)
    assert await anas.events() == []


async def test_a_name_never_merges_with_an_account_and_nobody_can_sign_in(world, operator, ana, ben):
    report = operator.discord(ana, operator.file(10, "general", [operator.said(discord_user(ben.name, "B"), "hi")]))
    imported = await member_shown_as(ana, report, "B")
    assert (imported.username, await ben.get("/servers")) == (f"{ben.name}_2", [])
    await world.visitor.post("/auth/signin", 401, username=imported.username, password="")
    assert (await ana.patch(f"/servers/{report.server_id}", 400, ownerId=imported.id)).code == "unclaimed"


async def test_a_message_never_takes_the_id_of_a_channel(operator, ana, ben):
    """Its thread would be that channel's list."""
    private = await ben.new_private_channel(await ben.new_server())
    await ben.send(private, "secret")
    forged = operator.said(MIRA, "hi", timestamp=datetime.fromtimestamp(private.id / 1e6).astimezone().isoformat())
    report = operator.discord(ana, operator.file(10, "general", [forged]))
    [message] = await ana.history((await channels_of(ana, report))["general"])
    assert (message.id, await ana.bodies(message)) == (private.id + 1, [])
