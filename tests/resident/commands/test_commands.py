from hearth.resident.commands import COMMANDS


async def test_point_05_help_covers_every_command_and_a_wrong_argument_gets_the_usage(sage):
    thread, answer = await sage.ask("/help")
    assert all(f"\n{name}" in answer for name in COMMANDS)
    for wrong in ("/forget it", "/revert", "/approve all of them", "/steer #2"):
        assert (await sage.reply(thread, wrong)).startswith(f"Usage: {wrong.split()[0]} ")


async def test_point_05_chat_and_command_line_share_the_permission_check(sage):
    _, refusal = await sage.ask("/revert abcdef12", by=sage.ben)
    assert "may only read" in refusal
    assert await sage.command("do", "--as", sage.ben.name, "/revert", "abcdef12") == (1, f"{refusal}\n")
    assert await sage.command("do", "--as", sage.ben.name, "/memory") == (0, "I remember nothing here.\n")
