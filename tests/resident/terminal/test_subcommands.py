import subprocess
import sys

import trio

from testbed.scripted_model import use
from tests.client.conftest import environment, run_python, token_of, until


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
    second = run_python("-m", "hearth", "agent", "run", sage.folder, **sage.environment)
    assert (second.returncode, second.stderr) == (1, f"An agent is running from {sage.folder} already.\n")
    sage.configure(models=[{**sage.model_named("keyed"), "key_variable": "NO_SUCH_KEY"}])
    assert "set NO_SUCH_KEY" in (await sage.command("check"))[1]


def test_without_the_extra_it_says_what_to_install():
    program = "import sys; sys.modules['pydantic_ai'] = None; from hearth.cli import main; main()"
    result = run_python("-c", program, "agent", "run", "anywhere")
    assert (result.returncode, result.stderr.count("\n"), ".[agent]" in result.stderr) == (1, 1, True)
