import csv
from functools import partial

from testbed.exports import discord_user
from tests.harness.commands import command
from tests.harness.world import PASSWORD, unique


async def test_from_the_export_to_the_first_claimed_account(world, hearth, operator, ana):
    hearth_command = partial(command, DATABASE_URL=hearth.database_url, HEARTH_PUBLIC_URL="https://chat.example")
    name = unique("mira")
    messages = [operator.said(discord_user(name, "=1+1"), "hi"), operator.said({}, "", type="GuildMemberJoin")]
    path = operator.write(operator.file(10, "chill talk", messages), operator.file(11, "mods\x1b[2J", []))
    run = partial(hearth_command, "import", "discord", path, "--owner")

    listing = run(ana.name, status=1)
    assert "chill-talk" in listing.stdout and "\x1b" not in listing.stdout and "--all-public" in listing.stderr
    assert run("nobody", "--all-public", status=1).stderr == "No person is named 'nobody'.\n"
    dry = run(ana.name, "--private", "chill talk", "--dry-run").stdout
    assert await ana.get("/servers") == []
    report = run(ana.name, "--private", "chill-talk", "--name", " New Kiln ").stdout
    for line in ("1 messages\n", "1 joins and leaves\n", "Private channels: chill-talk."):
        assert line in dry and line in report
    [server] = await ana.get("/servers")
    assert server.name == "New Kiln" and f"hearth claim-links {server.id}" in report

    [row] = csv.DictReader(hearth_command("claim-links", server.id).stdout.splitlines())
    page, secret = row["link"].split("#")
    assert (row["username"], row["display_name"], page) == (name, "'=1+1", "https://chat.example/claim")
    assert len(hearth_command("claim-links", server.id).stdout.splitlines()) == 1
    await world.visitor.post("/auth/reset-password", 200, secret=secret, password=PASSWORD)
    assert await (await world.sign_in(name)).ids("/servers") == [server.id]
    assert "in use already" in hearth_command("claim-link", name, status=1).stderr
