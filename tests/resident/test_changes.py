import json
import re

from testbed.scripted_model import use
from testbed.things import each

WRITE = use("write_note", path="plans/release.md", text="Friday.\nAt noon.")


async def test_point_10_only_the_requesters_own_approve_approves(unstarted, model, world):
    other = await world.agent("other")
    await other.join(unstarted.server)
    everyone = (unstarted.ana, unstarted.ben, other)
    grants = [{"account": account.id, "tier": "change"} for account in everyone]
    sage = await unstarted.start(grants=grants, limits={"agent_turns": 9})
    earlier = await sage.ana.send(sage.general, "hm")
    model.will(WRITE, "Written.", WRITE)
    thread, request = await sage.ask("write it down")
    assert "create the note plans/release.md with this text.\n> Friday.\n> At noon.\n" in request
    await sage.ana.patch(earlier, body="/approve 1")
    for text in ("> /approve 1", "ben said /approve 1", "```\n/approve 1\n```"):
        await sage.ana.send(sage.general, text)
    await other.send(thread, "/approve 1")
    assert "No such request" in await sage.reply(thread, "/approve 1", by=sage.ben)
    assert each(sage.rows("select * from actions"), "decision") == ["pending"]

    approval = await sage.ana.send(thread, "/approve")
    assert [(await sage.next_in(thread))[:7] for _ in range(2)] == ["Wrote p", "Written"]
    [record] = sage.rows("select * from actions")
    assert record.has(decision="approved", decided_by=sage.ana.id, decided_in=approval.id)
    assert json.loads(record.request) == {"path": "plans/release.md", "text": "Friday.\nAt noon.", "replaces": None}
    assert record.request in (await sage.command("runs", "--changes"))[1]

    assert "No such request" in await sage.reply(thread, "/approve 1")
    sage.git("rm", "-q", "plans/release.md")
    sage.git("commit", "-qm", "Remove it")
    assert "/approve 2" in await sage.reply(thread, "again")


async def test_point_10_expiry_is_not_denial(sage, model):
    sage.configure(limits={"approval_minutes": 0.001})
    model.will(WRITE, WRITE, WRITE, "Fine.")
    thread, _ = await sage.ask("write it down")
    assert "expired" in await sage.next_in(thread)
    sage.configure(limits={})
    assert "No such request" in await sage.reply(thread, "/approve 1")
    assert "/approve 2" in await sage.reply(thread, "/resume")
    assert "write /approve 2" in await sage.reply(thread, "/approve")
    assert await sage.reply(thread, "/deny") == "Fine."
    assert each(sage.rows("select * from actions"), "decision") == ["expired", "denied"]
    assert sage.git("status", "--porcelain") == ""


async def test_point_10_an_approval_edited_in_while_it_was_away_approves_nothing(sage, model):
    model.will(WRITE)
    thread, _ = await sage.ask("write it down")
    sage.stop()
    await sage.ana.patch(await sage.ana.send(thread, "hm"), body="/approve 1")
    missed = await sage.call("missed?", by=sage.ben)
    sage.rows("""update marks set value = '[0, "another epoch"]' where name = 'position'""")
    await sage.start()
    assert await sage.next_in(missed) == "Unscripted."
    assert each(sage.rows("select * from actions"), "decision") == ["pending"]
    assert len(sage.rows("select * from tasks")) == 2


async def test_point_11_a_write_is_a_commit_that_people_can_revert(unstarted, model, world):
    other = await world.agent("other")
    await other.join(unstarted.server)
    hers = unstarted.commit("a.md", "Hers.")
    grants = [{"account": account.id, "tier": "change", "auto": True} for account in (unstarted.ana, other)]
    sage = await unstarted.start(grants=grants, limits={"agent_turns": 9})
    model.will(use("write_note", path="a.md", text="Mine."), WRITE, "Done.")
    thread, notice = await sage.ask("write both")
    later, answer = await sage.next_in(thread), await sage.next_in(thread)
    first, second = sage.git("rev-parse", "HEAD~", "HEAD").split()
    assert notice.startswith(f"Wrote a.md in commit {first[:8]}.")
    assert (second[:8] in later, answer) == (True, "Done.")
    assert sage.git("log", "-1", "--format=%an") == sage.account.name

    await other.send(thread, f"/revert {first}")
    assert "only my own" in await sage.reply(thread, f"/revert {hers[:8]}")
    sage.commit("plans/release.md", "Monday.")
    assert "A later commit" in await sage.reply(thread, f"/revert {second[:8]}")
    assert "Reverted a.md" in await sage.reply(thread, f"/revert {first[:8].upper()}")
    assert ((sage.library / "a.md").read_text(), sage.git("status", "--porcelain")) == ("Hers.", "")
    model.will(use("write_note", path="new.md", text="New."), "NO_REPLY")
    _, notice = await sage.ask("one more")
    assert "Reverted new.md" in await sage.reply(thread, re.search("/revert .*", notice)[0])
    assert (sage.git("ls-files"), sage.git("status", "--porcelain")) == ("a.md\nplans/release.md", "")


async def test_point_11_it_writes_only_inside_its_library_and_over_nobodys_work(sage, model, tmp_path):
    (sage.library / "out").symlink_to(tmp_path)
    paths = ["../persona.md", f"{tmp_path}/a.md", ".git/a.md", "out/a.md", "run.sh"]
    model.will(*(use("write_note", path=path, text="x") for path in paths), use("write_note", path="a.md", text="x"))
    thread, _ = await sage.ask("write")
    assert ["refused" in request.result for request in model.requests[1:]] == [True] * len(paths)
    (sage.library / "a.md").write_text("A draft.")
    assert "uncommitted changes" in await sage.reply(thread, "/approve")
    assert (sage.library / "a.md").read_text() == "A draft."
