from testbed.things import each
from tests.harness.world import open_world


async def test_17_1_search_finds_text_literally_in_any_case_newest_50_first(ana, ben, general):
    bodies = [f"pre-ReLease {n}" for n in range(55)]
    await ana.fill(general, [*bodies, "70%_off (a\\b", "70 xoff", "x" * 100, "it's; --", "rel ease"])
    assert await ben.search("  rELEASE ") == bodies[:4:-1]
    for text in ("%_", "(a", "a\\", "0%", "_o", "\\b", "70%_off (a\\b"):
        assert await ben.search(text) == ["70%_off (a\\b"], text
    assert await ben.search("X" * 100) == ["x" * 100]
    assert await ben.search("'s; --") == ["it's; --"]
    assert await ben.search("%%") == await ben.search("__") == await ben.search(".*") == []


async def test_17_2_results_say_who_what_and_where(ana, ben, general):
    parent = await ana.send(general, "Release is Friday")
    reply = await ben.send(parent, "release notes soon")
    direct = await ben.send(await ben.converse(ana), "about the release")
    in_general = {"serverName": "Lab", "channelName": "general", "with": None}
    assert await ben.get("/search", q="release") == [
        {"message": direct, "serverName": None, "channelName": None, "with": ana.account},
        {"message": reply, **in_general},
        {"message": parent | {"replyCount": 1}, **in_general},
    ]


async def test_17_3_search_finds_only_what_can_be_seen_now(ana, ben, cyd, lab, general):
    await cyd.join(lab)
    planning = await ana.new_private_channel(lab, ben)
    for place, body in [(general, "find public"), (planning, "find private"), (await ana.converse(ben), "find direct")]:
        await ana.send(place, body)
    assert await ben.search("find") == ["find direct", "find private", "find public"]
    assert await cyd.search("find") == ["find public"]
    await ana.delete(planning / "members" / ben)
    assert await ben.search("find") == ["find direct", "find public"]
    await ana.put(lab / "bans" / ben)
    await cyd.post(lab / "leave")
    assert (await ben.search("find"), await cyd.search("find")) == (["find direct"], [])


async def test_17_4_search_follows_edits_and_deletions(ana, general):
    edited, deleted, parent = [await ana.send(general, "apple") for _ in range(3)]
    await ana.send(parent, "a reply")
    await ana.patch(edited, body="pear")
    await ana.delete(deleted)
    await ana.delete(parent)
    assert await ana.search("apple") == await ana.search("deleted") == []
    assert await ana.search("pear") == ["pear"]


async def test_17_6_a_search_is_2_to_100_characters(ana):
    for query in [{"q": "a"}, {"q": " a "}, {"q": "🦊"}, {"q": "a" * 101}, {"q": ""}, {}]:
        assert (await ana.get("/search", 400, **query)).error == "Search for 2 to 100 characters."
    assert await ana.search("🦊" * 100) == []


async def find_in_every_script(ana):
    general = (await ana.new_server()).general
    searches = {
        "明天我们在图书馆开会": ["图书", "图书馆开"],
        "Ёлка Übung": ["ёлка", "übung", "ЁЛ", "üB"],
        "ΟΔΟΣ ΟΣΤΡΙΑ": ["οδος", "οδοσ", "ΔΟΣ", "οστ"],
        "Hauptstraße": ["STRASSE"],
        "a 🦊🎉 b": ["🦊🎉", "a 🦊"],
    }
    await ana.fill(general, list(searches))
    for body, texts in searches.items():
        for text in texts:
            assert await ana.search(text) == [body], text


async def test_search_ignores_case_in_every_script(ana):
    await find_in_every_script(ana)


async def test_a_c_locale_database_searches_and_sorts_the_same(postgres, launch):
    hearth = launch(postgres.new_database("TEMPLATE template0 ENCODING 'UTF8' LOCALE_PROVIDER libc LOCALE 'C'"))
    async with open_world(hearth) as world:
        ana, zed = await world.person("ana"), await world.person("Zed")
        await find_in_every_script(ana)
        server = await zed.new_server(ana)
        assert each(await ana.get(server / "members"), "username") == [ana.name, zed.name]
        await zed.new_role(server, "Élite")
        await zed.post(server / "roles", 409, name="éLITE")


async def test_a_database_without_an_encoding_searches_the_same(postgres, launch):
    hearth = launch(postgres.new_database("TEMPLATE template0 ENCODING 'SQL_ASCII' LOCALE_PROVIDER libc LOCALE 'C'"))
    async with open_world(hearth) as world:
        await find_in_every_script(await world.person("ana"))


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
