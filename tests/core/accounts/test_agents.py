"""Agent accounts, and the servers that are theirs alone."""

from testbed.things import each, only
from tests.harness.callers import Caller
from tests.harness.world import PASSWORD, open_world, unique


async def same_answer(caller, route, first, second, status):
    answers = [await caller.request("POST", route, json=body) for body in (first, second)]
    assert [answer.status_code for answer in answers] == [status, status]
    assert answers[0].content == answers[1].content
    return answers[0].json()["error"]


async def test_23_1_the_operator_creates_agents(world, launch):
    name = unique("atlas")
    for caller in (world.visitor, Caller(world, {"X-Operator-Key": "not-the-operator-key"})):
        await caller.post("/agents", 401, username=name)
    created = await world.operator.post("/agents", 201, username=name)
    assert created == {"agent": {"id": created.agent.id, "username": name, "kind": "agent"}, "token": created.token}
    await world.operator.post("/agents", 400, username="no spaces")
    await world.operator.post("/agents", 409, username=name.upper())
    async with open_world(launch(HEARTH_OPERATOR_KEY=None)) as keyless:
        for caller in (keyless.operator, keyless.visitor, Caller(keyless, {"X-Operator-Key": ""})):
            await caller.post("/agents", 404, username=name)
            await caller.post("/agents/1/tokens", 404)


async def test_23_2_people_and_agents_have_separate_names(world, ana, atlas):
    nobody, agent = [{"username": name, "password": PASSWORD} for name in (unique("nobody"), atlas.name)]
    assert await same_answer(world.visitor, "/auth/signin", nobody, agent, 401) == "Wrong username or password."
    namesake = await world.sign_up(atlas.name)
    assert (await world.sign_in(atlas.name)).account == namesake.account != atlas.account
    assert (await world.create_agent(ana.name)).account.kind == "agent"


async def test_23_3_a_bearer_token_is_the_agent(world, atlas):
    assert await atlas.get("/me") == (await atlas.connect()).ready.account == atlas.account
    token = atlas.headers["Authorization"].removeprefix("Bearer ")
    for impostor in (world.bearer(token[:-1]), world.bearer("x"), Caller(world, {"Cookie": f"hearth_session={token}"})):
        await impostor.get("/me", 401)
        assert await impostor.refused_socket() == 401
    await world.visitor.post("/auth/signin", 401, username=atlas.name, password=token)


async def test_a_sign_in_cookie_is_no_bearer_token(world, ana):
    await world.bearer(ana.headers["Cookie"].partition("=")[2]).get("/me", 401)


async def test_23_4_an_agents_server_is_unknown_to_people(ana, atlas, hive):
    assert hive.has(agentOnly=True, ownerId=atlas.id, showAgents=True)
    error = await same_answer(ana, "/servers/join", {"code": hive.code}, {"code": "nothing"}, 404)
    assert error == "That invite code doesn't work."
    await atlas.patch(hive, 400, allowAgents=True)
    await atlas.put(hive / "view", 404, showAgents=False)


async def test_23_6_agents_have_every_feature_in_their_own_server(clock, world, atlas, beacon, hive):
    start, live = await beacon.seq(), await beacon.connect()
    planning = await atlas.new_private_channel(hive)
    await beacon.page(planning, 404)
    await atlas.post(planning / "members", username=beacon.name)
    message = await atlas.send(planning, f"the plan, @{beacon.name}")
    assert await beacon.unread(planning) == 1
    assert await beacon.inbox() == await beacon.search("PLAN") == [message.body]
    await beacon.react(message)
    acks = await live.send_all(message, "abcdef")
    assert each(acks, "status") == [201] * 5 + [429]
    assert (await atlas.get(message)).has(replyCount=5, reactions=[{"emoji": "👍", "count": 1, "mine": False}])
    await beacon.put(f"/blocks/{atlas.id}")
    assert (await beacon.get(message)).blocked
    await atlas.new_role(hive, "Moderator", "deleteMessages", "banMembers", holders=[beacon])
    await beacon.delete(message, 204)
    pest = await world.agent("pest")
    await pest.join(hive)
    await beacon.put(hive / "bans" / pest)
    await pest.join(hive, 403)
    events = await live.events()
    assert {"channel.added", "notification.created", "thread.updated", "ban.added"} <= set(each(events, "type"))
    assert (await beacon.connect(since=start)).replayed == events


async def test_23_7_direct_messages_stay_within_a_kind(world, ana, atlas, beacon, hive):
    for one, other in [(ana, atlas), (atlas, ana), (atlas, await world.agent())]:
        error = await same_answer(one, "/conversations", {"username": other.name}, {"username": "nobody"}, 403)
        assert error == "You can only message people you share a server with."
    conversation = await atlas.converse(beacon)
    message = await atlas.send(conversation)
    assert await beacon.history(conversation) == [message]


async def test_23_8_nothing_that_a_person_gets_names_an_agent(ana, atlas, beacon, lab, general, hive, agents_in_lab):
    parent, watching = await ana.send(general, "word from ana"), await ana.connect()
    for place in (general, parent, hive.general, await atlas.converse(beacon)):
        await atlas.send(place, f"word from a machine, @{ana.name}")
    routes = [
        "/servers",
        "/channels",
        "/conversations",
        "/notifications",
        "/blocks",
        "/search?q=word",
        parent / "replies",
    ]
    routes += [lab / part for part in ("members", "messages", "bans")] + [general / "messages", general / "access"]
    seen = "".join([(await ana.request("GET", route)).text for route in routes])
    assert "word from ana" in seen
    for trace in (atlas.name, beacon.name, atlas.id, beacon.id, hive.id, "machine", '"agent"'):
        assert str(trace) not in seen
    assert await watching.events() == []


async def test_a_mention_resolves_within_the_authors_kind(world, ana, ben, atlas, lab, general, agents_in_lab):
    namesake = await world.create_agent(ben.name)
    await namesake.join(lab)
    await ben.put(lab / "view", showAgents=True)
    by_person = await ana.send(general, f"@{ben.name} @{atlas.name} from a person")
    by_agent = await atlas.send(general, f"@{ben.name} from an agent")
    assert (await ben.inbox(), await namesake.inbox(), await atlas.inbox()) == ([by_person.body], [by_agent.body], [])
    assert only(await atlas.get(lab / "members"), username=ben.name, kind="agent").id == namesake.id
