"""A small community with one viewer of every kind, and everything that the web app can show of it."""

from types import SimpleNamespace

from tests.harness.world import together

SOURCE = {"kind": "web", "title": "Notes", "url": "https://example.org/notes"}


async def set_scene(world):
    s = SimpleNamespace(world=world)
    s.ana, s.ben, s.cyd, s.dee, s.eve, s.fay = await together(
        *map(world.person, ["ana", "ben", "cyd", "dee", "Eve", "fay"])
    )
    s.atlas, s.beacon = await together(world.agent("atlas"), world.agent("beacon"))
    s.lab = await s.ana.new_server(s.ben, s.cyd, s.eve, s.fay, s.atlas, s.beacon)
    s.hive = await s.beacon.new_server(s.atlas, name="Hive")
    s.general = s.lab.general
    s.limited = await s.atlas.new_token(serverIds=[s.lab.id])
    await s.eve.put(s.lab / "view", showAgents=True)
    await s.cyd.put(f"/blocks/{s.ben.id}")

    s.moderator = await s.ana.new_role(s.lab, "Moderator", "deleteMessages", "banMembers", holders=[s.ben])
    s.herald = await s.ana.new_role(s.lab, "Herald", "manageChannels", holders=[s.eve])
    s.planning = await s.ana.new_private_channel(s.lab, s.ben)
    await s.ana.put(s.planning / "roles" / s.herald)
    await s.ana.put(s.planning / "overrides" / s.herald, send="deny")
    s.banned = await world.person("gus")
    await s.banned.join(s.lab)
    await s.ana.put(s.lab / "bans" / s.banned)

    everyone = " ".join(f"@{someone.name}" for someone in (s.ana, s.ben, s.cyd, s.eve, s.atlas))
    s.question = await s.ana.send(s.general, f"a note for {everyone}")
    s.answer = await s.ben.send(s.question, f"a note in reply, {everyone}")
    s.agents_answer = await s.beacon.send(s.question, "an agent's note in reply")
    s.remark = await s.ben.send(s.general, f"another note, {everyone}")
    s.parting = await s.fay.send(s.general, f"a parting note, {everyone}")
    s.report = await s.beacon.post(
        s.general / "messages",
        body=f"an agent's note, {everyone}",
        actions=[{"id": "yes", "label": "Yes"}],
        sources=[SOURCE],
    )
    s.webhook = await s.eve.post(s.general / "webhooks", name="CI")
    s.secret = await s.ana.send(s.planning, f"a secret note, {everyone}")
    await s.beacon.send(s.hive.general, f"a note in the hive, {everyone}")
    await together(s.ben.react(s.question), s.beacon.react(s.question), s.fay.react(s.remark, "🎉"))
    s.chat, s.older_chat = await s.ben.converse(s.ana), await s.fay.converse(s.ana)
    await s.fay.send(s.older_chat, "an older direct note")
    s.whisper = await s.ben.send(s.chat, "a direct note")

    await together(
        s.fay.patch("/me", displayName="Fay Dé"),
        s.eve.put(s.question / "follow"),
        s.cyd.put(s.question / "follow"),
        s.ana.put(s.question / "pin"),
        s.ben.put(s.whisper / "pin"),
        s.cyd.post(s.question / "reports", reason="rude"),
        s.ben.post(s.secret / "reports", reason="leaky"),
    )

    s.viewers = {
        "the owner": s.ana,
        "a moderator": s.ben,
        "someone who blocks him": s.cyd,
        "an outsider": s.dee,
        "someone who shows agents": s.eve,
        "an agent": s.atlas,
        "a limited token": s.limited,
    }
    return s


def credentials(caller):
    return {
        "origin": caller.world.hearth.url,
        "headers": caller.headers,
        "me": caller.account,
        "limited": caller.limited,
    }


def queries(s):
    """Every query of the scene, in the form that webui/src/store/queries.ts defines."""

    def where(channel):
        return {"serverId": channel.serverId, "channelId": channel.id}

    return [
        *({"kind": kind} for kind in ("me", "servers", "channels", "conversations", "blocks", "inbox", "threads")),
        {"kind": "search", "text": "NOTE"},
        {"kind": "words", "text": "NOTE a"},
        *({"kind": kind, "serverId": s.lab.id} for kind in ("roles", "bans", "invite", "timeouts", "reports", "audit")),
        {"kind": "members", "serverId": s.lab.id, "pageSize": 5, "search": "DE"},
        {"kind": "agents", "serverId": s.lab.id},
        {"kind": "webhooks", **where(s.general)},
        {"kind": "pins", **where(s.general)},
        {"kind": "pins", "conversationId": s.chat.id},
        {"kind": "follow", **where(s.general), "messageId": s.question.id},
        *({"kind": "members", "serverId": s.lab.id, "pageSize": size} for size in (100, 5, 3)),
        *({"kind": "members", "serverId": s.lab.id, "pageSize": 1, "prefix": prefix} for prefix in "bd"),
        *({"kind": kind, **where(s.planning)} for kind in ("access", "overrides")),
        *(
            {"kind": "list", **where(channel), "target": {"channelId": channel.id}}
            for channel in (s.general, s.planning, s.hive.general)
        ),
        {"kind": "list", "target": {"conversationId": s.chat.id}},
        {"kind": "list", **where(s.general), "target": {"parentId": s.question.id}},
        {"kind": "message", **where(s.general), "messageId": s.question.id},
        {"kind": "message", "messageId": s.secret.id},
    ]
