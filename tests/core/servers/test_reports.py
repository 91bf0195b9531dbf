import json

from hearth.core.writes.reporting import MAX_PER_HOUR
from testbed.things import each


async def queue(moderator, server):
    return [(report.message.body, report.reason) for report in (await moderator.get(server / "reports")).reports]


async def test_a_report_reaches_those_who_may_delete_it_and_names_no_reporter(ana, ben, cyd, dee, lab, general):
    await cyd.join(lab)
    await dee.join(lab)
    other = await ana.new_channel(lab)
    await ana.put(other / "overrides" / await ana.new_role(lab, "Warden", holders=[dee]), delete="allow")
    spam = await ben.send(general, "spam")
    sockets = [await person.connect() for person in (ana, ben, cyd, dee)]
    for _ in range(2):
        await cyd.post(spam / "reports", 204, reason="A scam")
    assert [await socket.types() for socket in sockets] == [["reports.updated"], [], [], []]
    assert (await queue(ana, lab), await queue(dee, lab)) == ([("spam", "A scam")], [])
    assert str(cyd.id) not in json.dumps([await ana.get(lab / "reports"), await ana.get(lab / "audit")])
    await ben.get(lab / "reports", 403)
    await dee.delete(spam / "reports", 403)


async def test_a_dismissed_report_comes_back_only_after_an_edit(ana, ben, cyd, lab, general):
    await cyd.join(lab)
    message = await ben.send(general, "harmless")
    await cyd.post(message / "reports", reason="first")
    await ana.delete(message / "reports", 204)
    await cyd.post(message / "reports", reason="again")
    assert await queue(ana, lab) == []
    await ben.patch(message, body="a scam")
    await cyd.post(message / "reports", reason="changed")
    assert await queue(ana, lab) == [("a scam", "changed")]


async def test_deleting_a_message_settles_its_reports(ana, ben, lab, general):
    alone, parent = await ana.send(general), await ana.send(general)
    await ben.send(parent)
    for message in (alone, parent):
        await ben.post(message / "reports", reason="rude")
        await ana.delete(message)
        await ben.post(message / "reports", 404, reason="rude")
    assert await queue(ana, lab) == []


async def test_what_cannot_be_reported(ana, ben, lab, general):
    await ben.post(await ben.send(general) / "reports", 400, reason="mine")
    await ben.post(await ana.send(general) / "reports", 400, reason=" ")
    assert (
        await ben.post(await ana.send(await ana.converse(ben)) / "reports", 400, reason="x")
    ).code == "no_moderators"


async def test_reports_are_limited_by_the_hour(ana, ben, lab, general):
    *ids, last = await ana.fill(general, ["note"] * (MAX_PER_HOUR + 1))
    for id in [*ids, ids[0]]:
        await ben.post(f"/messages/{id}/reports", 204, reason="no")
    assert 3000 < (await ben.post(f"/messages/{last}/reports", 429, reason="no")).retryAfter <= 3600
    newest, *older = (await ana.get(lab / "reports")).reports
    assert each((await ana.get(lab / "reports", before=newest.id)).reports, "id") == each(older, "id")


async def test_reports_by_and_of_agents_are_agent_traffic(ana, ben, atlas, lab, agents_in_lab):
    await ben.put(lab / "view", showAgents=True)
    by_person, by_agent = await ben.send(lab.general, "person"), await atlas.send(lab.general, "agent")
    socket = await ana.connect()
    await atlas.post(by_person / "reports", reason="one")
    await ben.post(by_agent / "reports", reason="two")
    await ana.delete(by_person / "reports")
    assert (await queue(ana, lab), await socket.events()) == ([], [])
    await ana.put(lab / "view", showAgents=True)
    assert await queue(ana, lab) == [("agent", "two"), ("person", "one")]
