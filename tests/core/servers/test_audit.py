import json
from typing import get_args

from hearth.models.shapes import AuditAction
from testbed.things import each


async def log(reader, server):
    return (await reader.get(server / "audit")).entries[::-1]


async def test_every_kind_of_action_is_recorded_once_with_who_whom_and_why(ana, ben, lab, general):
    role = await ana.new_role(lab, "Crew", holders=[ben])
    await ana.patch(lab / "roles" / role, name="Team")
    await ana.delete(lab / "members" / ben / "roles" / role)
    planning = await ana.new_private_channel(lab, ben)
    await ana.put(planning / "overrides" / role, send="deny")
    await ana.delete(planning / "members" / ben)
    await ana.patch(planning, name="plotting", topic=None)
    await ana.delete(planning)
    await ana.delete(lab / "roles" / role)
    await ana.delete(await ana.send(general, "her own"))
    await ana.call("DELETE", await ben.send(general, "a secret"), params={"reason": "Off topic"})
    for _ in range(2):
        await ana.patch(lab, name="Renamed", allowAgents=False)
    await ana.put(lab / "members" / ben / "timeout", seconds=60, reason="Heated")
    await ana.delete(lab / "members" / ben / "timeout")
    await ana.call("DELETE", lab / "members" / ben, params={"reason": "Warned"})
    await ana.put(lab / "bans" / ben, former=True, reason="Spam", deleteSeconds=60)
    await ana.delete(lab / "bans" / ben)
    lab.code = (await ana.post(lab / "invite")).code
    await ben.join(lab)
    await ana.patch(lab, ownerId=ben.id)

    entries = await log(ben, lab)
    # Webhooks need agents to be allowed and shown, so their entries are tested with them.
    assert sorted(each(entries, "action")) == sorted(a for a in get_args(AuditAction) if not a.startswith("webhook."))
    assert {entry.actor.id for entry in entries} == {ana.id}
    assert {entry.action: entry.reason for entry in entries if entry.reason and entry.account.id == ben.id} == {
        "message.deleted": "Off topic",
        "member.timed_out": "Heated",
        "member.removed": "Warned",
        "member.banned": "Spam",
        "member.messages_deleted": "Spam",
    }
    by_action = {entry.action: entry for entry in entries}
    assert by_action["channel.updated"].has(channelName="planning", changes={"name": "plotting"})
    assert by_action["server.updated"].changes == {"name": "Renamed"}
    assert "secret" not in json.dumps(entries)
    assert lab.code not in json.dumps(entries)


async def test_a_reader_is_shown_no_private_channel_or_agent_that_they_cannot_see(ana, ben, atlas, lab, agents_in_lab):
    await ben.get(lab / "audit", 403)
    await ana.new_role(lab, "Moderator", "banMembers", holders=[ben])
    before = await log(ben, lab)
    planning = await ana.new_private_channel(lab)
    await ana.put(lab / "view", showAgents=True)
    await ana.delete(await atlas.send(lab.general))
    assert await log(ben, lab) == before

    async def new_for_ben():
        return each((await log(ben, lab))[len(before) :], "action")

    await ben.put(lab / "view", showAgents=True)
    assert await new_for_ben() == ["message.deleted"]
    await ana.post(planning / "members", username=ben.name)
    assert await new_for_ben() == ["channel.created", "message.deleted", "channel.access_given"]
    await ana.delete(planning)
    assert await new_for_ben() == ["message.deleted"]


async def test_the_log_is_paged_newest_first(ana, lab):
    for n in range(51):
        await ana.patch(lab, name=str(n))
    first = await ana.get(lab / "audit")
    assert (first.hasMore, first.entries[0].changes) == (True, {"name": "50"})
    rest = await ana.get(lab / "audit", before=first.entries[-1].id)
    assert (rest.hasMore, each(rest.entries, "changes")) == (False, [{"name": "0"}])
