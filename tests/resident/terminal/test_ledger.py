from testbed.scripted_model import use


async def test_point_16_the_ledger_and_status_show_runs_and_problems(unstarted, model):
    commit = unstarted.commit("a.md", "A note.")
    sage = await unstarted.start()
    model.will(use("recall", words=""), "Fine.", 401)
    await sage.ask("go")
    thread, apology = await sage.ask("again")
    assert "The model scripted failed: its key was refused (401)." in apology
    assert "sk-secret" not in apology
    _, answered, failed = (await sage.command("runs"))[1].splitlines()
    assert answered.split()[2:] == ["1", str(sage.ana.id), "call", "scripted", "200", "20", "0.0040", "answered"]
    assert "failed: The model scripted failed" in failed
    status = await sage.reply(thread, "/status")
    for part in ("Model: scripted", f"commit {commit[:8]}, last sync 2", "220 of", "sources 5", "key was refused"):
        assert part in status
    await sage.reply(thread, "/resume")
    assert "Problems: none" in await sage.reply(thread, "/status")


async def test_text_from_the_chat_stays_text_in_the_table(unstarted):
    async def changes():
        return (await unstarted.command("runs", "--changes"))[1].splitlines()

    [header] = await changes()
    assert header.startswith("time (UTC)")
    unstarted.rows(
        "insert into actions (at, tool, decision, outcome, request)"
        " values (0, 'remember', 'auto', '1e3', '[bold]a\nb\x1b[2J\x9b')"
    )
    _, row = await changes()
    assert row.split()[-2:] == ["1e3", r"[bold]a\u000ab\u001b[2J\u009b"]
