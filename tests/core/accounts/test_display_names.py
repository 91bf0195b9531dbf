import pytest

from hearth.core.accounts.attempts import RENAMINGS
from testbed.things import each, only
from tests.harness.world import PASSWORD


async def test_a_display_name_shows_wherever_the_account_does(ana, ben, lab, general):
    old, chat, socket = await ben.send(general), await ben.converse(ana), await ben.connect()
    await ana.history(general)
    assert (await ben.patch("/me", displayName=" 本 Benoît ")).has(username=ben.name, displayName="本 Benoît")
    await socket.send(general, f"@{ana.name}")  # This socket was opened under the old name.
    await socket.send(chat, "hello")
    accounts = [
        *each(await ana.history(general), "author"),
        *[event.message.author for event in await socket.events() if event.type == "message.created"],
        (await ana.get(old)).author,
        only((await ana.get("/notifications")).notifications).message.author,
        only(await ana.get(lab / "members"), id=ben.id),
        only(await ana.get("/conversations"))["with"],
        await ben.get("/me"),
    ]
    assert each(accounts, "displayName") == ["本 Benoît"] * 9
    await ben.post("/me/delete", password=PASSWORD)
    assert "displayName" not in (await ana.get(old)).author


@pytest.mark.parametrize("blank", [None, "", " \u200b "])
async def test_a_blank_display_name_clears_it(ana, blank):
    await ana.patch("/me", displayName="Ana")
    assert "displayName" not in await ana.patch("/me", displayName=blank)


@pytest.mark.parametrize("name", ["x" * 51, "two\nlines", "\u202eanA", 7])
async def test_a_display_name_is_one_short_line(ana, name):
    await ana.patch("/me", 400, displayName=name)


async def test_changes_of_name_are_limited(ana):
    for n in range(RENAMINGS.maximum):
        await ana.patch("/me", displayName=str(n))
    assert (await ana.patch("/me", 429, displayName="more")).retryAfter > 0


async def test_members_are_found_by_any_part_of_either_name(ana, ben, lab):
    await ben.patch("/me", displayName="Zoë O\u2019Neil 山田")
    for typed in ("zoe", "o'neil", "山田", "ＺＯＥ", f" @{ben.name[1:].upper()} "):  # noqa: RUF001
        assert await ana.ids(lab / "members", search=typed) == [ben.id], typed
    assert await ana.ids(lab / "members", search="%") == []


async def test_a_limited_token_does_not_learn_of_a_conversation_from_a_new_name(atlas, beacon, hive):
    await beacon.send(await beacon.converse(atlas))
    own = await atlas.new_server()
    unlimited, limited = await atlas.connect(), await (await atlas.new_token(serverIds=[own.id])).connect()
    await beacon.patch("/me", displayName="Beacon")
    assert [event.serverId for event in await unlimited.events() if event.type == "account.updated"] == [hive.id, None]
    assert await limited.events() == []
