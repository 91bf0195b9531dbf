"""Runs the first release, and stores its database, its backup and its answers: `python -m tests.upgrade.make_fixture`.

It needs the repository's history. The files stand for what operators have, so make them anew only to add to them.
"""

import gzip
import json
import os
import subprocess
import tempfile
from pathlib import Path
from unicodedata import normalize

import trio

from testbed.launcher import Hearth, wait_until
from testbed.postgres import sql
from tests.faults.machines import Database
from tests.harness.commands import command
from tests.harness.processes import children_of_kind, frozen
from tests.harness.world import PASSWORD, open_world
from tooling.steps import ROOT

RELEASE = "33cda44"
FIXTURE = Path(__file__).parent / "0.1.0"
DECOMPOSED_PASSWORD = normalize("NFD", "crème brûlée 7")
DECOMPOSED_TEXT = normalize("NFD", "my résumé.pdf")
# A nonce's age is that of its message's id, so those sent in this year are remembered whenever the test runs.
YEAR_2200 = 7_258_118_400_000_000


async def populate(world):
    """Returns the callers whose view is stored, and the requests to record besides their reads."""
    hearth = world.hearth
    ana, ben, dee, eli, fay, gus = [await world.sign_up(name) for name in ("ana", "ben", "dee", "eli", "fay", "gus")]
    cyd = await world.sign_up("cyd", DECOMPOSED_PASSWORD)
    atlas, beacon, idle = [await world.create_agent(name) for name in ("atlas", "beacon", "idle")]
    lab, hive = await ana.new_server(ben, cyd, dee, eli, fay, gus, atlas), await atlas.new_server(beacon, name="Hive")
    general = lab.general
    await ben.put(lab / "view", showAgents=True)
    team = await ana.new_role(lab, "Équipe", "deleteMessages", "manageChannels", holders=[ben])
    await ana.new_role(lab, normalize("NFD", "Équipe"), "banMembers", "removeMembers", holders=[cyd])
    private, news = await ana.new_private_channel(lab, cyd), await ana.new_channel(lab, "news")
    await ana.put(private / "roles" / team)
    await ana.put(news / "overrides" / "everyone", send="deny")
    await ana.put(news / "overrides" / team, send="allow", delete="deny")

    await ana.send(general, DECOMPOSED_TEXT)
    for _ in range(4):
        await ana.send(general, "enough text to fill a chunk " * 70)
    first = await ana.send(general, "@ben @cyd tab\t, line\n, backslash \\N, 日本語 and 🎉")
    await ben.post("/notifications/read")
    await ben.post(general / "read")
    await ben.react(first)
    await cyd.react(first, "🎉")
    await atlas.react(first)
    await cyd.send(first, "a reply to @ana")
    await ben.send(await atlas.send(general, "from an agent"), "a reply to an agent")
    await cyd.send(placeholder := await ben.send(general, "soon a placeholder"), "under a placeholder")
    await ben.delete(placeholder)
    await cyd.send(private, "in private")
    await ben.send(news, "news")
    await beacon.send(hive.general, "@atlas among agents")
    for leaving in (dee, eli, gus):
        await leaving.send(general, f"from {leaving.name}")
    await ana.send(await ana.converse(ben), "between two")
    await ana.converse(cyd)
    await eli.send(await eli.converse(ana), "from an account that is deleted")
    await eli.send(await eli.converse(fay), "between two accounts that are deleted")
    await cyd.put(f"/blocks/{gus.id}")
    await ana.put(lab / "bans" / dee)
    await gus.post(lab / "leave")
    for deleted in (eli, fay):
        await deleted.post("/me/delete", password=PASSWORD)
    limited = await atlas.new_token("limited", scope="read", serverIds=[hive.id])
    revoked = await atlas.new_token("revoked")
    await atlas.delete(f"/tokens/{revoked.token.id}")
    command("suspend", "idle", DATABASE_URL=hearth.database_url)
    await (await atlas.connect()).close()
    guess = {"json": {"username": "ana", "password": "a wrong guess"}, "headers": {"X-Forwarded-For": "192.0.2.7"}}
    await world.visitor.call("POST", "/auth/signin", 401, **guess)
    doomed = await ben.new_server(ana, name="Doomed")
    await ben.send(doomed.general, "@ana in a server that is deleted")
    for table in ("search_chunks", "agents_seen"):
        wait_until(lambda table=table: sql(hearth.database_url, f"select from {table}"), table)

    sql(hearth.database_url, f"select setval('last_id', {YEAR_2200})")
    sends = [{"body": f"the {nonce} one", "nonce": nonce} for nonce in ("live", "edited", "deleted")]
    _, edited, deleted = [await ana.send(general, **send) for send in sends]
    await ana.patch(edited, body="with other words")
    await ana.delete(deleted)
    callers = [ana, ben, cyd, dee, eli, gus, atlas, beacon, idle, limited, revoked]
    posts = [(ana, general / "messages", send) for send in [*sends, sends[1] | {"body": "with other words"}]]
    for name, password in (("ana", PASSWORD), ("cyd", DECOMPOSED_PASSWORD), ("eli", PASSWORD)):
        posts.append((world.visitor, "/auth/signin", {"username": name, "password": password}))
    return callers, posts, (ben, doomed)


async def ask(caller, method, path, body):
    response = await caller.request(method, path, json=body)
    answer = {"status": response.status_code, "seq": response.headers.get("Hearth-Seq"), "body": response.json()}
    return {"headers": caller.headers, "method": method, "path": path, "body": body, "answer": answer}


async def read_everything(caller):
    records = []

    async def get(path):
        records.append(await ask(caller, "GET", path, None))
        return records[-1]["answer"]["body"] if records[-1]["answer"]["status"] == 200 else []

    async def get_messages(path):
        for message in dict(await get(f"{path}/messages")).get("messages", []):
            if message["replyCount"]:
                await get(f"/messages/{message['id']}/replies")

    for path in ("/me", "/blocks", "/tokens", "/notifications", "/search?q=from", "/search?q=.pdf"):
        await get(path)
    for server in await get("/servers"):
        for part in ("members", "roles", "bans", "invite", "messages"):
            await get(f"/servers/{server['id']}/{part}")
    for channel in await get("/channels"):
        await get(f"/channels/{channel['id']}/access")
        await get(f"/channels/{channel['id']}/overrides")
        await get_messages(f"/channels/{channel['id']}")
    for conversation in await get("/conversations"):
        await get_messages(f"/conversations/{conversation['id']}")
    return records


async def make(database, hearth):
    async with open_world(hearth) as world:
        callers, posts, (owner, doomed) = await populate(world)
        with frozen(children_of_kind(hearth.supervisor(), "fanout")):  # So the deleted server awaits its purge.
            await owner.delete(doomed)
            for (table,) in sql(hearth.database_url, "select tablename from pg_tables where schemaname = 'public'"):
                # An answer lasts only while the dashboard's request does.
                assert table == "answers" or sql(hearth.database_url, f"select from {table}"), f"{table} is empty."
            (FIXTURE / "backup.zip").unlink(missing_ok=True)
            command("backup", FIXTURE / "backup.zip", DATABASE_URL=hearth.database_url)
            dump = database.run("pg_dump", "--inserts", "--no-owner", "--no-privileges", hearth.database_url)
            lines = [line for line in dump.splitlines() if not line.startswith((b"\\restrict", b"\\unrestrict"))]
            (FIXTURE / "database.sql.gz").write_bytes(gzip.compress(b"\n".join(lines)))
        records = [record for caller in callers for record in await read_everything(caller)]
        records += [await ask(caller, "POST", path, body) for caller, path, body in posts]
        (FIXTURE / "answers.json.gz").write_bytes(gzip.compress(json.dumps(records).encode()))


if __name__ == "__main__":
    FIXTURE.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as release, Database() as database:
        source = subprocess.check_output(["git", "archive", RELEASE], cwd=ROOT)
        subprocess.run(["tar", "x"], input=source, cwd=release, check=True)
        os.environ |= {"PYTHONPATH": release, "PYTHONSAFEPATH": "1"}  # Every `hearth` command is now the release's.
        with Hearth(database.new_database()) as hearth:
            assert sql(hearth.database_url, "select max(number) from migrations")[0][0] == 3
            trio.run(make, database, hearth)
