"""Reasons, banning someone who has left, and deleting their messages with the ban."""

from hearth.core.ids import SECOND
from hearth.core.servers.bans import SCANNED_AT_ONCE
from testbed.postgres import sql
from testbed.things import each, only
from tests.harness.callers import same_refusal
from tests.harness.world import PASSWORD


async def test_a_ban_keeps_its_reason_and_by_default_the_messages(ana, ben, lab, general):
    await ben.send(general, "spam")
    socket = await ana.connect()
    await ana.put(lab / "bans" / ben, 204, reason=" Scam links ")
    assert only(await socket.events(), type="ban.added").account == only(await ana.get(lab / "bans"))
    assert only(await ana.get(lab / "bans")).has(id=ben.id, reason="Scam links")
    assert await ana.bodies(general) == ["spam"]


async def test_someone_who_has_left_is_banned_only_as_a_former_member(ana, ben, cyd, lab):
    await ben.post(lab / "leave")
    await same_refusal(ana, "PUT", lab / "bans" / ben, lab / "bans" / 1)
    await same_refusal(ana, "PUT", lab / "bans" / cyd, lab / "bans" / 1, json={"former": True})
    await ana.put(lab / "bans" / ben, 204, former=True)
    assert (await ben.join(lab, 403)).code == "banned"


async def test_an_agent_that_has_left_stays_out_of_a_persons_reach(ana, atlas, lab, agents_in_lab):
    await atlas.post(lab / "leave")
    await same_refusal(ana, "PUT", lab / "bans" / atlas, lab / "bans" / 1, json={"former": True})


async def test_deleting_the_account_does_not_save_its_messages(ana, ben, lab, general):
    await ben.send(general, "spam")
    await ben.post("/me/delete", password=PASSWORD)
    await ana.put(lab / "bans" / ben, 204, former=True, deleteSeconds=3600)
    assert await ana.bodies(general) == []


async def test_messages_go_only_where_the_moderator_may_delete(ana, ben, cyd, lab, general):
    await cyd.join(lab)
    role = await ana.new_role(lab, "Moderator", "banMembers", holders=[cyd])
    guarded, planning = await ana.new_channel(lab), await ana.new_private_channel(lab, ben)
    await ana.put(guarded / "overrides" / role, delete="deny")
    chat = await ben.converse(ana)
    spam = await ben.send(general, f"spam for @{ana.name}")
    await ana.send(spam, "answer")
    for place in (spam, guarded, planning, chat):
        await ben.send(place, "spam")

    assert (await cyd.put(lab / "bans" / ben, 403, deleteSeconds=3600)).code == "missing_permission"
    assert await ana.get(lab / "bans") == []
    await ana.patch(lab / "roles" / role, permissions=["banMembers", "deleteMessages"])
    await cyd.put(lab / "bans" / ben, 400, deleteSeconds=8 * 24 * 3600)
    await cyd.put(lab / "bans" / ben, 204)
    await cyd.put(lab / "bans" / ben, 204, deleteSeconds=3600)
    assert only(await ana.history(general)).has(deleted=True, replyCount=1)
    assert [await ana.bodies(place) for place in (spam, guarded, planning, chat)] == [["answer"], *[["spam"]] * 3]
    assert await ana.inbox() == []


async def test_only_messages_within_the_time_go(hearth, ana, ben, lab, general):
    old = await ben.send(general, "old")
    sql(hearth.database_url, f"update messages set id = id - {3601 * SECOND} where id = {old.id}")
    await ben.send(general, "new")
    await ana.put(lab / "bans" / ben, deleteSeconds=3600)
    assert await ana.bodies(general) == ["old"]


async def test_replies_under_agents_go_too_though_the_moderator_does_not_see_them(ana, ben, atlas, lab, agents_in_lab):
    await ben.put(lab / "view", showAgents=True)
    await ben.send(note := await atlas.send(lab.general), "spam")
    await ana.put(lab / "bans" / ben, deleteSeconds=3600)
    assert await atlas.bodies(note) == []


async def test_a_flood_goes_whole_and_each_deletion_is_told(ana, ben, lab, general):
    await ana.put(general / "overrides" / "everyone", delete="allow")
    spam = await ben.fill(general, ["spam"] * 300)
    kept = await ana.fill(general, ["kept"] * (SCANNED_AT_ONCE - 100))
    socket = await ana.connect()
    await ana.put(lab / "bans" / ben, deleteSeconds=3600)
    assert [event.messageId for event in await socket.events() if event.type == "message.deleted"] == spam[::-1]
    assert each(await ana.history(general, after=0, limit=1), "id") == kept[:1]
