async def test_a_search_in_one_server_keeps_to_it_and_to_the_tokens_limits(world):
    agent = await world.agent()
    first, second = await agent.new_server(), await agent.new_server()
    await agent.send(first.general, "needle one")
    await agent.send(second.general, "needle two")
    limited = await agent.new_token(serverIds=[first.id])

    async def found(caller, server):
        return [each.message.body for each in await caller.get("/search", q="needle", serverId=server.id)]

    assert await found(agent, second) == ["needle two"]
    assert await found(limited, first) == ["needle one"]
    assert await found(limited, second) == await found(await world.agent(), first) == []
