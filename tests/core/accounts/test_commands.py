"""Agents' commands, and whether agents are online."""

from testbed.things import each, only
from tests.harness.world import eventually


async def test_commands_are_listed_and_told_only_to_those_who_show_agents(ana, ben, atlas, lab, agents_in_lab):
    await ben.put(lab / "view", showAgents=True)
    hiding, showing = await ana.connect(), await ben.connect()
    for _ in range(2):
        await atlas.put("/me/commands", 204, commands=[{"name": " /Roll ", "description": "Roll dice"}])
    commands = [{"name": "roll", "description": "Roll dice"}]
    assert only(await showing.events()).has(type="commands.updated", accountId=atlas.id, commands=commands)
    assert each(await ben.get(lab / "agents"), "commands") == [commands, []]
    assert (await ana.get(lab / "agents"), await hiding.events()) == ([], [])


async def test_bad_commands_are_refused(atlas):
    for commands in ([{"name": "two words"}], [{"name": "a"}, {"name": "A"}], [{"name": f"c{n}"} for n in range(51)]):
        await atlas.put("/me/commands", 400, commands=commands)


async def test_an_agent_is_online_while_it_has_a_socket(atlas, beacon, hive):
    async def shows(online):
        return each(await beacon.get(hive / "agents"), "online") == online

    socket = await atlas.connect()
    await eventually(lambda: shows([True, False]))
    await socket.close()
    await eventually(lambda: shows([False, False]))
