"""For every action and every kind of viewer, a snapshot plus the events equals a fresh snapshot."""

import pytest

from tests.harness.world import PASSWORD
from tests.webui.store.scene import credentials, queries, set_scene


def steps(*actions):
    async def in_turn(s):
        for action in actions:
            await action(s)

    return in_turn


async def start_conversation(s):
    await s.eve.send(await s.eve.converse(s.ana), "a first note")


async def talk_in_a_new_channel(s):
    await s.ben.send(await s.ana.new_channel(s.lab), f"a note for @{s.eve.name}")


async def talk_in_a_new_server(s):
    await s.ben.send((await s.ben.new_server(s.ana, name="Den")).general, f"a note for @{s.ana.name}")


async def bring_an_agent(s):
    await (await s.world.agent("aria")).join(s.lab)


def delete_question(s):
    return s.ana.delete(s.question)


def leave(s):
    return s.ben.post(s.lab / "leave")


def delete_account(s):
    return s.fay.post("/me/delete", password=PASSWORD)


def show_agents(s):
    return s.ana.put(s.lab / "view", showAgents=True)


def time_out(s):
    return s.ana.put(s.lab / "members" / s.fay / "timeout", seconds=600, reason="cool off")


ACTIONS = {
    "send": lambda s: s.ana.send(s.general, "a new note"),
    "send with mentions": lambda s: s.ben.send(s.general, f"@{s.ana.name} @{s.cyd.name} @{s.eve.name}"),
    "send in private": lambda s: s.ben.send(s.planning, f"a note, @{s.cyd.name} @{s.eve.name}"),
    "send directly": lambda s: s.ana.send(s.chat, "a note back"),
    "send in an older conversation": lambda s: s.fay.send(s.older_chat),
    "open a conversation": lambda s: s.eve.converse(s.ana),
    "start a conversation": start_conversation,
    "reply": lambda s: s.ben.send(s.question, f"a note, @{s.eve.name}"),
    "edit": lambda s: s.ben.patch(s.remark, body="no longer a match"),
    "edit in a mention": lambda s: s.ben.patch(s.answer, body=f"a note for @{s.fay.name} and @{s.eve.name}"),
    "edit a direct message": lambda s: s.ben.patch(s.whisper, body="a changed note"),
    "delete": lambda s: s.ben.delete(s.remark),
    "delete as a moderator": lambda s: s.ben.delete(s.parting),
    "delete a reply": lambda s: s.ben.delete(s.answer),
    "delete a direct message": lambda s: s.ben.delete(s.whisper),
    "delete a parent": delete_question,
    "delete a placeholder's last reply by a person": steps(delete_question, lambda s: s.ben.delete(s.answer)),
    "delete a placeholder's last reply": steps(
        delete_question, lambda s: s.beacon.delete(s.agents_answer), lambda s: s.ben.delete(s.answer)
    ),
    "reply to a placeholder": steps(delete_question, lambda s: s.eve.send(s.question, "a late note")),
    "react": lambda s: s.cyd.react(s.question),
    "react to a blocked message": lambda s: s.ana.react(s.remark, "❤️"),
    "take a reaction back": lambda s: s.ben.delete(s.question / "reactions" / "👍"),
    "read a channel": lambda s: s.eve.post(s.general / "read"),
    "read part of a channel": lambda s: s.cyd.post(s.general / "read", messageId=s.question.id),
    "read a conversation": lambda s: s.ana.post(s.chat / "read"),
    "read, and then it is deleted": steps(lambda s: s.eve.post(s.general / "read"), lambda s: s.ben.delete(s.remark)),
    "read the inbox": lambda s: s.eve.post("/notifications/read"),
    "block": lambda s: s.ana.put(f"/blocks/{s.ben.id}"),
    "unblock": lambda s: s.cyd.delete(f"/blocks/{s.ben.id}"),
    "create a server": talk_in_a_new_server,
    "rename the server": lambda s: s.ana.patch(s.lab, name="Workshop"),
    "hand the server over": lambda s: s.ana.patch(s.lab, ownerId=s.cyd.id),
    "delete the server": lambda s: s.ana.delete(s.lab),
    "replace the invite code": lambda s: s.ana.post(s.lab / "invite"),
    "join": lambda s: s.dee.join(s.lab),
    "leave": leave,
    "leave and rejoin": steps(leave, lambda s: s.ben.join(s.lab)),
    "remove": lambda s: s.ana.delete(s.lab / "members" / s.eve),
    "ban": lambda s: s.ben.put(s.lab / "bans" / s.cyd),
    "unban": lambda s: s.ben.delete(s.lab / "bans" / s.banned),
    "create a channel": talk_in_a_new_channel,
    "create a private channel": lambda s: s.ana.new_private_channel(s.lab, s.cyd, name="surprise"),
    "rename a channel": lambda s: s.ana.patch(s.planning, name="plotting"),
    "delete a channel": lambda s: s.ana.delete(s.planning),
    "add to a channel": lambda s: s.ana.post(s.planning / "members", username=s.cyd.name),
    "remove from a channel": lambda s: s.ana.delete(s.planning / "members" / s.ben),
    "open a channel to a role": lambda s: s.ana.put(s.planning / "roles" / s.moderator),
    "close a channel to a role": lambda s: s.ana.delete(s.planning / "roles" / s.herald),
    "override for everyone": lambda s: s.ana.put(s.general / "overrides" / "everyone", send="deny", delete="allow"),
    "override for a role": lambda s: s.ana.put(s.general / "overrides" / s.moderator, send="deny", delete="deny"),
    "clear an override": lambda s: s.ana.put(s.planning / "overrides" / s.herald, send="default"),
    "create a role": lambda s: s.ana.new_role(s.lab, "Builder", "manageChannels"),
    "change a role": lambda s: s.ana.patch(s.lab / "roles" / s.herald, name="Crier", permissions=["banMembers"]),
    "delete a role with access": lambda s: s.ana.delete(s.lab / "roles" / s.herald),
    "delete a role with permissions": lambda s: s.ana.delete(s.lab / "roles" / s.moderator),
    "give a role": lambda s: s.ana.put(s.lab / "members" / s.cyd / "roles" / s.herald),
    "take a role": lambda s: s.ana.delete(s.lab / "members" / s.ben / "roles" / s.moderator),
    "delete an account": delete_account,
    "delete a blocked account": steps(lambda s: s.cyd.put(f"/blocks/{s.fay.id}"), delete_account),
    "delete a banned account": lambda s: s.banned.post("/me/delete", password=PASSWORD),
    "show agents": show_agents,
    "show agents while one sends": steps(show_agents, lambda s: s.beacon.send(s.general, "a busy note")),
    "hide agents": lambda s: s.eve.put(s.lab / "view", showAgents=False),
    "disallow agents": lambda s: s.ana.patch(s.lab, allowAgents=False),
    "an agent sends": lambda s: s.atlas.send(s.general, "a note"),
    "an agent sends in its own server": lambda s: s.beacon.send(s.hive.general, f"a note, @{s.atlas.name}"),
    "an agent replies": lambda s: s.atlas.send(s.question, "a note"),
    "an agent edits": lambda s: s.beacon.patch(s.report, body="a changed note"),
    "an agent changes its buttons": lambda s: s.beacon.patch(
        s.report, body="so?", actions=[{"id": "no", "label": "No"}]
    ),
    "an agent removes its buttons and sources": lambda s: s.beacon.patch(s.report, body="done", actions=[], sources=[]),
    "an agent with buttons becomes a placeholder": steps(
        lambda s: s.eve.send(s.report), lambda s: s.beacon.delete(s.report)
    ),
    "an agent declares commands": lambda s: s.beacon.put("/me/commands", commands=[{"name": "deploy"}]),
    "an agent joins": bring_an_agent,
    "a webhook posts": lambda s: s.dee.post(s.webhook.url.partition("/api")[2], content="a note from CI"),
    "an agent deletes": lambda s: s.beacon.delete(s.report),
    "an agent reacts": lambda s: s.atlas.react(s.question),
    "an agent leaves": lambda s: s.beacon.post(s.lab / "leave"),
    "an agent blocks": lambda s: s.atlas.put(f"/blocks/{s.beacon.id}"),
    "reply to an agent": lambda s: s.eve.send(s.report, f"a note, @{s.ana.name}"),
    "a limited token reads the inbox": lambda s: s.limited.post("/notifications/read"),
    "an agent reads the inbox": lambda s: s.atlas.post("/notifications/read"),
    "reply in a thread that nobody followed": lambda s: s.eve.send(s.remark, "a first reply"),
    "follow, and get a reply": steps(lambda s: s.ana.put(s.remark / "follow"), lambda s: s.fay.send(s.remark)),
    "stop following": lambda s: s.ana.delete(s.question / "follow"),
    "delete a followed message": steps(lambda s: s.ana.put(s.remark / "follow"), lambda s: s.ben.delete(s.remark)),
    "read a thread": lambda s: s.ana.post(s.question / "read"),
    "mute": lambda s: s.cyd.put(s.general / "mute"),
    "set a topic and a category": lambda s: s.ana.patch(s.general, topic="Notes", category="Talk"),
    "pin a reply": lambda s: s.ben.put(s.answer / "pin"),
    "unpin": steps(lambda s: s.ben.delete(s.question / "pin"), lambda s: s.ana.delete(s.whisper / "pin")),
    "set a display name": lambda s: s.ben.patch("/me", displayName="Bénédicte Dell"),
    "clear a display name, and name a banned account and an agent": steps(
        lambda s: s.fay.patch("/me", displayName=None),
        lambda s: s.banned.patch("/me", displayName="Gus"),
        lambda s: s.atlas.patch("/me", displayName="Atlas"),
    ),
    "time out": lambda s: s.ana.put(s.lab / "members" / s.ben / "timeout", seconds=600, reason="cool off"),
    "lift a timeout": steps(time_out, lambda s: s.ana.delete(s.lab / "members" / s.fay / "timeout")),
    "delete a timed-out account": steps(time_out, delete_account),
    "ban someone who left, with their messages": steps(
        leave, lambda s: s.ana.put(s.lab / "bans" / s.ben, former=True, reason="spam", deleteSeconds=3600)
    ),
    "report": lambda s: s.eve.post(s.remark / "reports", reason="spam"),
    "report an agent": steps(show_agents, lambda s: s.eve.post(s.report / "reports", reason="spam")),
    "dismiss a report": lambda s: s.ben.delete(s.question / "reports"),
    "move a token's limit": lambda s: s.atlas.patch(f"/tokens/{s.limited.token.id}", serverIds=[s.hive.id]),
}

CHANGE_NOTHING = {
    "repeat a reaction": lambda s: s.ben.react(s.question),
    "change a password": lambda s: s.ana.put("/me/password", currentPassword=PASSWORD, newPassword="another horse"),
    "press a button": lambda s: s.eve.post(s.report / "actions" / "yes"),
    "create a token": lambda s: s.atlas.new_token("spare"),
}

# Only moderators watch these, so any action may have them refetched.
MODERATORS = {"reports", "audit", "webhooks"}
# These reach every tab in a server, so each may refetch only these kinds of query. Only dialogs watch `overrides`.
REFETCHED = {
    "delete an account": set(),
    "override for everyone": set(),
    "clear an override": {"overrides"},
    "rename the server": set(),
    "delete the server": set(),
    "delete a channel": set(),
    "remove": set(),
    "create a role": set(),
    "reply": {"search", "words"},
    "set a topic and a category": set(),
}


def assert_all_fresh(result, viewer):
    for order, outcome in result["outcomes"].items():
        for path, fresh in result["fresh"].items():
            assert outcome[path] == fresh, f"{path} for {viewer}, after {order}"


@pytest.mark.parametrize("name", ACTIONS | CHANGE_NOTHING)
async def test_a_snapshot_plus_the_events_equals_a_fresh_snapshot(world, web_app, name):
    s = await set_scene(world)
    action = (ACTIONS | CHANGE_NOTHING)[name]
    results = await web_app.across(lambda: action(s), [*map(credentials, s.viewers.values())], queries(s))

    changed = set()
    for viewer, result in zip(s.viewers, results, strict=True):
        assert_all_fresh(result, viewer)
        if name in REFETCHED:
            assert set(result["refetched"]) <= REFETCHED[name] | MODERATORS, viewer
        if result["fresh"] != result["before"]:
            changed.add(viewer)
    assert bool(changed) == (name in ACTIONS)
    assert ("an outsider" in changed) == (name == "join")


async def test_threads_past_the_first_page_are_counted_too(world, web_app):
    ana, ben = await world.person("ana"), await world.person("ben")
    lab = await ana.new_server(ben)
    parents = [await ana.send(lab.general) for _ in range(53)]
    for parent in parents:
        await ana.put(parent / "follow")
    actions = [
        lambda: ben.send(parents[0]),
        lambda: ben.send(parents[0]),
        lambda: ana.delete(parents[1]),
        lambda: ana.delete(parents[2] / "follow"),
        lambda: ana.post(parents[0] / "read"),
    ]
    for action in actions:
        [result] = await web_app.across(action, [credentials(ana)], [{"kind": "threads"}])
        assert result["fresh"] != result["before"]
        assert_all_fresh(result, "the owner")
