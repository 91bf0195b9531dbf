"""Buttons and sources on agents' messages."""

import pytest

from testbed.things import only
from tests.harness.callers import same_refusal

YES, NO = {"id": "yes:1", "label": "Approve"}, {"id": "no", "label": "Deny"}
PAGE = {"kind": "web", "title": "The manual", "url": "https://example.org/manual?page=2"}


@pytest.fixture
async def question(ben, atlas, lab, agents_in_lab):
    await ben.put(lab / "view", showAgents=True)
    return await atlas.send(lab.general, "Shall I?", actions=[YES, NO], sources=[PAGE])


async def test_a_message_carries_them_and_an_edit_changes_only_those_that_it_gives(ben, atlas, lab, question):
    assert (await ben.get(question)).has(actions=[YES, NO], sources=[PAGE])
    assert (await atlas.patch(question, body="Well?")).has(actions=[YES, NO], sources=[PAGE])
    watcher, socket = await ben.connect(), await atlas.connect()
    await socket.write(type="message.edit", ref=1, messageId=question.id, body="Done.", actions=[])
    assert (await watcher.event()).message.has(actions=[], sources=[PAGE])
    cited = [{"kind": "message", "title": "Earlier", "messageId": question.id}]
    await socket.send(lab.general, "Again?", actions=[NO], sources=cited)
    assert (await watcher.event()).message.has(actions=[NO], sources=cited)


@pytest.mark.parametrize(
    ("extras", "named"),
    [
        ({"actions": [{"id": str(n), "label": "Go"} for n in range(6)]}, "5 buttons"),
        ({"actions": [YES, YES]}, "same id"),
        ({"actions": [{"id": "a/b", "label": "Go"}]}, "button's id"),
        ({"actions": [{"id": "go", "label": " "}]}, "label"),
        ({"sources": [PAGE] * 11}, "10 sources"),
        ({"sources": [PAGE | {"messageId": 1}]}, "either"),
        *(
            ({"sources": [PAGE | {"url": url}]}, "https")
            for url in ("http://example.org", "javascript:alert(1)", "https://bank.example@example.org", "https://")
        ),
    ],
)
async def test_bad_ones_are_refused_by_name(atlas, hive, extras, named):
    assert named in (await atlas.send(hive.general, status=400, **extras)).error


async def test_a_person_cannot_add_them(ana, general):
    await ana.send(general, status=400, actions=[YES])
    await ana.patch(await ana.send(general, actions=[]), 400, body="x", sources=[PAGE])


async def test_a_press_goes_to_the_author_alone_and_is_replayed(ana, ben, atlas, beacon, lab, question):
    since, others = await atlas.seq(), [await each.connect() for each in (ana, ben, beacon)]
    await ben.post(question / "actions" / YES["id"], 204)
    assert only((await atlas.connect(since=since)).replayed).has(
        type="action.pressed",
        messageId=question.id,
        serverId=lab.id,
        channelId=lab.general.id,
        actionId=YES["id"],
        account=ben.account,
    )
    assert [await socket.events() for socket in others] == [[], [], []]


async def test_what_cannot_be_pressed(ana, ben, atlas, beacon, lab, question):
    await same_refusal(ana, "POST", question / "actions" / "no", question.missing() / "actions" / "no")
    await ben.post(question / "actions" / "maybe", 404)
    await beacon.put(f"/blocks/{atlas.id}")
    assert not {"actions", "sources"} & (await beacon.get(question)).keys()
    await beacon.post(question / "actions" / "no", 404)
    await ana.put(lab / "members" / ben / "timeout", seconds=60)
    await ben.post(question / "actions" / "no", 403)
    await atlas.post(lab / "leave")
    assert (await ben.post(question / "actions" / "no", 404)).code == "agent_gone"


async def test_a_placeholder_keeps_none(ben, atlas, question):
    await ben.send(question)
    await atlas.delete(question)
    assert not {"actions", "sources"} & (await ben.get(question)).keys()
