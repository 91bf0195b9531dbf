"""Importing again, and imports that don't finish."""

import httpx
import pytest
import trio

from hearth.core.limits import PINS
from hearth.core.search import chunks
from hearth.importing.report import Kept, LeftOut
from hearth.importing.selection import AT_ONCE
from hearth.models.errors import Conflict
from testbed.exports import discord_user, new_key
from testbed.launcher import PATIENCE
from testbed.postgres import sql
from testbed.things import each, only
from tests.harness.world import eventually, together, unique
from tests.importing.operator import channels_of, member_shown_as

MIRA, TOMAS = discord_user("mira", "Mira"), discord_user("tomas", "Tomas")


def call(hearth, method, route, **options):
    """A request for the import's thread to make."""
    options |= {"trust_env": False, "verify": False, "timeout": PATIENCE}
    return lambda: httpx.request(method, f"{hearth.url}/api{route}", **options).raise_for_status()


async def test_a_top_up_adds_only_what_is_new_to_a_server_in_use(operator, ana, ben):
    said = operator.said
    old = [said(MIRA, "first"), said(MIRA, "spam"), said(MIRA, "dropped")]
    general = operator.file(10, "general", old)
    thread = operator.thread(old[0]["id"], "first", general, [said(MIRA, "early")])
    report = operator.discord(ana, general, thread, operator.file(11, "junk", [said(MIRA, "junk")]))
    await ben.post("/servers/join", code=(await ana.get(f"/servers/{report.server_id}/invite")).code)
    channels = await channels_of(ana, report)
    first, spam, dropped = await ana.history(channels["general"])
    await ben.put(first / "follow")
    await ben.post(first / "read")
    for thing in (spam, dropped, channels["junk"]):
        await ana.delete(thing)
    await ana.send(channels["general"], "live")
    assert await ben.bodies(channels["general"]) == ["first", "live"]
    socket = await ben.connect()

    general["messages"] = [old[1], said(TOMAS, "later", type="Reply", reference={"messageId": old[0]["id"]})]
    thread["messages"].append(said(TOMAS, "late"))
    files = [
        general,
        thread,
        operator.thread(old[2]["id"], "dropped", general, [said(TOMAS, "under it")]),
        operator.file(11, "junk", [said(MIRA, "more junk")]),
        operator.file(12, "news", [said(TOMAS, "new channel")]),
    ]
    again = operator.discord(ana, *files)

    assert (again.server_id, again.kept[Kept.MESSAGES], again.kept[Kept.PEOPLE]) == (report.server_id, 4, 1)
    assert (again.left_out[LeftOut.KNOWN], again.left_out[LeftOut.DELETED_CHANNELS]) == (2, 1)
    assert await socket.types() == ["channel.added", "history.changed"]
    first, placeholder, later, live = await ben.history(channels["general"])
    assert later.body == f"Replying to @{first.author.username}:\nlater"
    assert (first.replyCount, await ben.bodies(first)) == (2, ["early", "late"])
    assert (placeholder.deleted, await ben.bodies(placeholder)) == (True, ["under it"])
    assert {name: each.unread for name, each in (await channels_of(ben, report)).items()} == {"general": 1, "news": 0}
    assert (await ben.page(channels["general"])).firstUnreadId == live.id
    assert (await ben.get("/threads")).unread == 0

    assert operator.discord(ana, *files).kept[Kept.MESSAGES] == 0
    assert await socket.events() == []


async def test_both_searches_find_messages_that_land_in_what_was_indexed(hearth, operator, ana):
    messages = [operator.said(MIRA, f"filler {n} " * 10) for n in range(400)]
    needle = messages[200] | {"content": "a zeppelin"}
    report = operator.discord(ana, operator.file(10, "general", messages[:200] + messages[201:]))
    await ana.send((await channels_of(ana, report))["general"])  # The word index looks only at active homes.

    async def is_indexed():
        [[done]] = sql(
            hearth.database_url,
            """select exists(select from word_segments where home_id = $1)
                   and (select bool_and(signature is not null) from search_chunks where home_id = $1)""",
            report.server_id,
        )
        return done

    await eventually(is_indexed)
    operator.discord(ana, operator.file(10, "general", [needle]))
    assert await ana.search("zeppel") == ["a zeppelin"]
    assert [found.message.body for found in (await ana.get("/search/words", q="zeppelin")).results] == ["a zeppelin"]


async def test_another_owner_gets_a_server_of_their_own_and_a_deleted_one_is_made_again(operator, ana, ben):
    file = operator.file(10, "general", [operator.said(MIRA, "hi")])
    anas, bens = operator.discord(ana, file), operator.discord(ben, file)
    mira = await member_shown_as(ana, anas, "Mira")
    assert anas.server_id != bens.server_id
    assert (await member_shown_as(ben, bens, "Mira")).id != mira.id

    await ana.delete(f"/servers/{anas.server_id}")
    again = operator.discord(ana, file)
    [message] = await ana.history((await channels_of(ana, again))["general"])
    assert (again.is_top_up, message.author.id) == (False, mira.id)


async def test_two_runs_at_once_make_one_server(operator, ana):
    path = operator.write(operator.file(10, "general", [operator.said(MIRA, "hi")]))
    reports = await together(*(trio.to_thread.run_sync(operator.run, "discord", path, ana) for _ in range(2)))
    assert sorted(report.kept[Kept.MESSAGES] for report in reports) == [0, 1]
    assert len(await ana.get("/servers")) == 1


@pytest.mark.parametrize("is_top_up", [False, True])
async def test_an_interrupted_import_leaves_nothing_and_can_be_repeated(world, hearth, operator, ana, is_top_up):
    author, word = discord_user(unique("author")), unique("word")
    if is_top_up:
        operator.discord(ana, operator.file(10, "general", []))
    path = operator.write(
        operator.file(10, "general", [operator.said(author, word)]),
        operator.file(11, "big", [operator.said(author, word) for _ in range(AT_ONCE + 1)]),
    )
    socket, before, steps = await ana.connect(), await ana.get("/channels"), iter([None])
    count = lambda: sql(hearth.database_url, "select count(*) from messages where body = $1", word)[0][0]  # noqa: E731

    def stop_at_the_second_step():
        if next(steps, "stop"):
            assert count() == AT_ONCE
            raise InterruptedError

    with pytest.raises(InterruptedError):
        operator.run("discord", path, ana, between_steps=stop_at_the_second_step)
    assert (await socket.events(), await ana.get("/channels"), await ana.search(word)) == ([], before, [])
    assert each((await world.operator.get("/operator/accounts", q=author["name"])).accounts, "id") == []
    if not is_top_up:
        await eventually(lambda: trio.to_thread.run_sync(lambda: not count()))
    assert operator.run("discord", path, ana).kept[Kept.MESSAGES] == count() == AT_ONCE + 2


async def test_what_changes_during_a_run_is_noticed(hearth, operator, ana):
    name = unique("racer")
    file = operator.file(11, "side", [operator.said(discord_user(name, "Racer"), "hi")])
    sign_up = call(hearth, "POST", "/auth/signup", json={"username": name, "password": "long enough"})
    report = operator.discord(ana, file, between_steps=sign_up)
    assert (await member_shown_as(ana, report, "Racer")).username == f"{name}_2"

    file["messages"].append(operator.said(MIRA, "more"))
    side = only(await ana.get("/channels"), name="side")
    with pytest.raises(Conflict, match="changed during the import"):
        operator.discord(ana, file, between_steps=call(hearth, "DELETE", side.route, headers=ana.headers))


async def test_the_owner_can_send_elsewhere_while_the_new_server_is_indexed(hearth, operator, ana, monkeypatch):
    [elsewhere] = (await channels_of(ana, operator.discord(ana, operator.file(10, "general", [])))).values()
    send = call(hearth, "POST", f"{elsewhere.route}/messages", json={"body": "meanwhile"}, headers=ana.headers)
    cut = chunks.cut_again_from

    async def send_and_cut(*args):
        send()
        await cut(*args)

    monkeypatch.setattr(chunks, "cut_again_from", send_and_cut)
    operator.guild = new_key()
    operator.discord(ana, operator.file(10, "general", [operator.said(MIRA, "hi")]))
    assert await ana.bodies(elsewhere) == ["meanwhile"]


async def test_a_top_up_counts_the_pins_that_a_channel_has(operator, ana):
    file = operator.file(10, "general", [operator.said(MIRA, "old", isPinned=True) for _ in range(PINS.maximum - 1)])
    operator.discord(ana, file)
    file["messages"] += [operator.said(MIRA, "new", isPinned=True) for _ in range(3)]
    report = operator.discord(ana, file)
    assert (report.kept[Kept.PINS], report.left_out[LeftOut.PINS]) == (1, 2)
