import subprocess
import sys

import pytest
import trio

from hearth.client import Misconfigured
from hearth.resident import process
from hearth.resident.profile import parse_settings
from testbed.scripted_model import use
from tests.client.conftest import environment, run_python, token_of, until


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


async def test_point_16_the_library_syncs_with_its_remote(unstarted, model, tmp_path, monkeypatch):
    monkeypatch.setattr(process, "SYNC_SECONDS", 0.05)
    sage, remote, clone = unstarted, str(tmp_path / "remote"), tmp_path / "clone"
    sage.git("init", "-q", "--bare", "-b", "main", remote)
    commit = sage.commit("a.md", "Ours.")
    await sage.start(library={"path": "library", "servers": [sage.server.id], "remote": remote})
    await until(lambda: commit in sage.git("ls-remote", remote))
    sage.git("clone", "-q", remote, str(clone))
    sage.git("mv", "a.md", "b.md", cwd=clone)
    sage.git("commit", "-qm", "Move it", cwd=clone)
    sage.git("push", "-q", cwd=clone)
    await until(lambda: (sage.library / "b.md").exists())
    assert f"commit {sage.git('rev-parse', 'HEAD', cwd=clone)[:8]}" in (await sage.ask("/status"))[1]


async def test_point_17_init_joins_and_grants_check_tries_everything_and_run_answers(unstarted, model, world, tmp_path):
    sage, folder, newcomer = unstarted, tmp_path / "new", await world.agent("new")
    options = {"folder": folder, "HEARTH_TOKEN": token_of(newcomer)}
    local = ["--model", "scripted", "--model-url", f"{model.url}/v1"]
    status, output = await sage.command("init", "--invite", "wrong", *local, **options)
    assert (status, "Allow agents" in output, folder.exists()) == (1, True, False)
    granting = ["--invite", sage.server.code, "--read", f"@{sage.ana.name.upper()}"]
    assert (await sage.command("init", *granting, *local, **options))[0] == 0
    assert "holds a profile already" in (await sage.command("init", **options))[1]
    status, output = await sage.command("check", sage.ben.name, **options)
    assert status == 0
    assert f"Account {sage.ana.id} ({sage.ana.name}) may read." in output
    assert f"Account {sage.ben.id} ({sage.ben.name}) has no grant" in output
    assert "is read in Lab" in output
    assert "The model scripted answers. Its price is unknown" in output

    await sage.ben.send(sage.general, "The release is on Friday.")
    model.will(use("search_history", words="release"), lambda request: f"Friday [{request.label('Friday')}].")
    command = [sys.executable, "-m", "hearth", "agent", "run", folder]
    variables = environment(**sage.environment | {"HEARTH_TOKEN": token_of(newcomer)})
    async with await trio.open_file(tmp_path / "log", "w") as log:
        running = await trio.lowlevel.open_process(command, env=variables, stdin=subprocess.DEVNULL, stderr=log)
    try:
        await until(lambda: "Listening" in (tmp_path / "log").read_text())
        sage.account = newcomer
        _, answer = await sage.ask("what did we decide about the release?")
    finally:
        running.terminate()
    assert answer.startswith(f"Friday [1].\n\nSources:\n[1] Message by {sage.ben.name} in #general")
    assert await running.wait() == 0


async def test_point_17_a_bad_token_model_or_second_start_gets_a_sentence(sage, model):
    model.will(404)
    reader = token_of(await sage.account.new_token(scope="read"))
    for command, variables, cause in [
        ("check", {"HEARTH_TOKEN": "wrong"}, "doesn't accept this token"),
        ("check", {"HEARTH_TOKEN": reader}, "read-only"),
        ("check", {}, "no model of that name"),
    ]:
        status, output = await sage.command(command, **variables)
        assert (status, cause in output.splitlines()[-1]) == (1, True)
    with pytest.raises(Misconfigured, match=r"running from .* already"), process._alone_in(sage.folder):
        pass
    sage.configure(models=[{**sage.model_named("keyed"), "key_variable": "NO_SUCH_KEY"}])
    assert "set NO_SUCH_KEY" in (await sage.command("check"))[1]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[[grants]]\naccount = 1\nuntill = 2020-01-01", "grants #1 untill: there is no such setting"),
        ('[[grants]]\naccount = "ana"', "grants #1 account: input should be a valid integer"),
        ("[[grants]]\naccount = 1\n[[grants]]\naccount = 1", "two grants"),
        ('[library]\npath = "a"', "library servers: it is missing"),
        ("name = ", "isn't valid TOML"),
    ],
)
def test_point_17_a_bad_profile_gets_a_sentence_that_names_the_cause(text, cause):
    with pytest.raises(Misconfigured, match=cause):
        parse_settings(f'[[models]]\nname = "a"\n{text}')


def test_without_the_extra_it_says_what_to_install():
    program = "import sys; sys.modules['pydantic_ai'] = None; from hearth.cli import main; main()"
    result = run_python("-c", program, "agent", "run", "anywhere")
    assert (result.returncode, result.stderr.count("\n"), ".[agent]" in result.stderr) == (1, 1, True)
