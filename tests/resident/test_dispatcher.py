from tests.client.conftest import until


async def test_point_01_wakes_for_a_mention_its_thread_and_known_commands(sage, model):
    for chat in ("hello all", "/shrug", f"@{sage.account.name}x hi", f"> @{sage.account.name} was quoted"):
        await sage.ana.send(sage.general, chat)
    model.will("First.", "Second.")
    thread, answer = await sage.ask("what is new?")
    await sage.ben.send(thread, "not for the agent")
    assert (answer, await sage.reply(thread, "/shrug and then?")) == ("First.", "Second.")
    assert len(model.requests) == 2
    assert "/approve" in await sage.next_in(await sage.ana.send(sage.general, "/HELP"))


async def test_point_01_a_greeting_gets_no_tools_and_silence_posts_nothing(sage, model):
    model.will("Hello!", "NO_REPLY", "")
    assert (await sage.ask("Hi there!"))[1] == "Hello!"
    assert not model.last.tool_names
    for count in (1, 2):
        thread = await sage.call("just so you know")
        await until(lambda: len(sage.rows("select * from runs where outcome = 'silent'")) == count)  # noqa: B023
        assert await sage.said(thread) == []
    assert "search_history" in model.last.tool_names


async def test_point_01_a_long_answer_is_split_into_messages(sage, model):
    model.will("word " * 500)
    thread, first = await sage.ask("tell all")
    assert f"{first} {await sage.next_in(thread)}" == ("word " * 500).strip()


async def test_point_04_it_answers_neither_itself_nor_by_default_other_agents(unstarted, model, world):
    other = await world.agent("other")
    await other.join(unstarted.server)
    sage = await unstarted.start(grants=[{"account": other.id}, {"account": unstarted.ana.id}])
    await sage.call("are you there?", by=other)
    model.will(f"@{sage.account.name} go on")
    await sage.ask("talk to yourself")
    await sage.caught_up()
    assert len(sage.rows("select * from runs")) == 1


async def test_point_04_two_residents_stop_talking_to_each_other(house, model):
    ping, pong = await house("ping"), await house("pong")
    grants = [{"account": account.id} for account in (ping.ana, ping.account, pong.account)]
    for resident in (ping, pong):
        await resident.start(grants=grants, limits={"agent_turns": 2})
    model.otherwise = f"@{ping.account.name} @{pong.account.name} your turn"
    thread = await ping.call("start")
    for resident in (ping, pong, ping, pong, ping):
        await resident.next_in(thread)
    await pong.caught_up()
    assert [len(resident.rows("select * from runs")) for resident in (ping, pong)] == [3, 2]
    await ping.account.send(thread, f"@{pong.account.name} a person has spoken since")
    assert "your turn" in await pong.next_in(thread)
