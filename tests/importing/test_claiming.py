import pytest

from testbed.exports import START, new_key, slack_channel, slack_message, slack_time, slack_user, write_slack
from testbed.things import Route, each, only
from tests.harness.world import PASSWORD, together
from tests.importing.operator import channels_of, member_shown_as, secret_for


class Scene:
    """Ana owns a server from Slack. Kay and Lee wrote there, and Kay is in the private channel."""

    def __init__(self, operator, ana):
        team, thumbs = new_key(), [{"name": "+1", "users": ["U1", "U2"], "count": 2}]
        self._users = [slack_user(team, "U1", "kay", "Kay"), slack_user(team, "U2", "lee", "Lee")]
        self._operator, self._ana = operator, ana
        self.messages = {
            "general": [
                slack_message(START, "U1", "from kay", reactions=thumbs),
                slack_message(START + 1, "U2", "a reply", thread_ts=slack_time(START)),
            ],
            "plans": [slack_message(START + 2, "U1", "a plan")],
        }

    def run(self):
        public, private = [slack_channel("C1", "general")], [slack_channel("G1", "plans", ["U1"])]
        folder = write_slack(self._operator.new_folder(), self._users, public, self.messages, groups=private)
        return self._operator.run("slack", folder, self._ana)


@pytest.fixture
async def scene(operator, ana):
    scene = Scene(operator, ana)
    scene.report = report = scene.run()
    scene.server = Route(f"/servers/{report.server_id}")
    scene.kay, scene.lee = [await member_shown_as(ana, report, name) for name in ("Kay", "Lee")]
    scene.general, scene.plans = (await channels_of(ana, report)).values()
    scene.code = (await ana.get(scene.server / "invite")).code
    return scene


async def test_a_link_claims_an_account_once_with_all_read_and_all_live(world, scene, ana, ben):
    secret = await secret_for(world, scene.kay)
    await world.visitor.post("/auth/reset-password", 200, secret=secret, password=PASSWORD)
    await world.visitor.post("/auth/reset-password", 404, secret=secret, password=PASSWORD)
    kay = await world.sign_in(scene.kay.username)
    assert [(each.name, each.unread) for each in await kay.get("/channels")] == [("general", 0), ("plans", 0)]
    assert [thread.unread for thread in (await kay.get("/threads")).threads] == [0]
    socket = await kay.connect()
    for channel in (scene.general, scene.plans):
        await ana.send(channel)
    assert await socket.types() == ["message.created"] * 2

    link = await world.operator.post(f"/operator/accounts/{kay.id}/password-link")
    await ben.post("/me/attach", 404, secret=link.url.partition("/password#")[2])


async def test_attaching_moves_everything_and_tells_only_its_holder_of_private_channels(world, scene, ana, ben, cyd):
    await cyd.post("/servers/join", code=scene.code)
    role = await ana.new_role(scene.server, "Crew", holders=[scene.kay])
    await ana.send(scene.general, f"welcome @{scene.kay.username}")
    assert (await cyd.history(scene.general))[0].author.id == scene.kay.id
    bens, cyds, secret = await ben.connect(), await cyd.connect(), await secret_for(world, scene.kay)

    statuses = await together(*(ben.request("POST", "/me/attach", json={"secret": secret}) for _ in range(2)))
    assert sorted(response.status_code for response in statuses) == [200, 404]
    assert (await bens.types())[0] == "server.added"
    seen = await cyds.events()
    assert each(seen, "type") == ["member.added", "member.removed", "member.updated", "history.changed"]
    assert str(scene.plans.id) not in str(seen)
    first = (await ben.history(scene.general))[0]
    assert first.author.id == (await cyd.history(scene.general))[0].author.id == ben.id
    assert first.reactions == [{"emoji": "👍", "count": 2, "mine": True}]
    assert (await ben.bodies(scene.plans), await ben.inbox()) == (["a plan"], [f"welcome @{scene.kay.username}"])
    assert [(thread.message.id, thread.unread) for thread in (await ben.get("/threads")).threads] == [(first.id, 0)]
    members = await ana.get(scene.server / "members")
    assert only(members, id=ben.id).roleIds == [role.id] and scene.kay.id not in each(members, "id")
    assert len((await ana.get("/search/words", q=f"from:{ben.name}")).results) == 2

    scene.messages["plans"].append(slack_message(START + 3, "U1", "a later plan"))
    scene.run()
    assert [message.author.id for message in await ben.history(scene.plans)] == [ben.id] * 2


async def test_the_owner_attaches_two_accounts_that_reacted_alike(world, scene, ana):
    for account in (scene.kay, scene.lee):
        await ana.post("/me/attach", 200, secret=await secret_for(world, account))
    assert (await ana.history(scene.general))[0].reactions == [{"emoji": "👍", "count": 1, "mine": True}]
    assert each((await ana.get(scene.plans / "access")).members, "id") == [ana.id]


async def test_attaching_evades_no_ban_removal_timeout_or_block(world, scene, ana, ben, cyd, dee):
    for person in (ben, dee):
        await person.post("/servers/join", code=scene.code)
    await ana.put(scene.server / "bans" / ben)
    kays, lees = [await secret_for(world, account) for account in (scene.kay, scene.lee)]
    assert (await ben.post("/me/attach", 403, secret=kays)).code == "banned"
    await ana.put(scene.server / "bans" / scene.lee)
    assert (await cyd.post("/me/attach", 403, secret=lees)).code == "banned"
    await ana.delete(scene.server / "bans" / scene.lee)
    assert await cyd.post("/me/attach", 200, secret=lees) == await cyd.get("/servers") == []

    await ana.put(scene.server / "members" / scene.kay / "timeout", seconds=600)
    await dee.put(f"/blocks/{scene.kay.id}")
    await cyd.post("/me/attach", 200, secret=kays)
    assert (await cyd.send(scene.general, status=403)).code == "timed_out"
    assert await dee.ids("/blocks") == [cyd.id]
    assert (await dee.history(scene.general))[0].blocked
