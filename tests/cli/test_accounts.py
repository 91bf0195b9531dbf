from functools import partial

import pytest

from tests.harness.commands import command, refusal
from tests.harness.world import open_world, unique


@pytest.fixture
def operator(hearth):
    return partial(command, DATABASE_URL=hearth.database_url)


async def test_an_agent_gets_its_token_and_a_recovery_token(world, operator):
    name = unique("dice")
    [first] = operator("create-agent", name).stdout.splitlines()
    [second] = operator("issue-token", f" {name.upper()} ").stdout.splitlines()
    for token in (first, second):
        assert (await world.bearer(token).get("/me")).has(username=name, kind="agent")


async def test_a_suspended_agents_tokens_are_listed_and_revoked(world, hearth, operator):
    agent = await world.agent()
    leaked = await agent.new_token("on a laptop", scope="read")
    await world.operator.put(f"/operator/accounts/{agent.id}/suspension")
    _, (id, _, *rest) = (line.split("\t") for line in operator("list-tokens", agent.name).stdout.splitlines())
    assert (int(id), rest) == (leaked.token.id, ["read", "all", "'on a laptop'"])
    secret = leaked.token.token
    assert secret not in refusal("revoke-token", agent.name, secret, DATABASE_URL=hearth.database_url)
    operator("revoke-token", agent.name, id)
    await world.operator.delete(f"/operator/accounts/{agent.id}/suspension")
    await leaked.get("/me", 401)
    await agent.get("/me", 200)


async def test_a_password_link_starts_with_the_public_url_and_a_reset_voids_it(world, ana, operator):
    [link] = operator("password-link", ana.name, HEARTH_PUBLIC_URL="https://chat.example").stdout.splitlines()
    page, secret = link.split("#")
    assert page == "https://chat.example/password"
    await world.visitor.post("/auth/password-link", 200, secret=secret)
    operator("reset-password", ana.name, "--generate")
    await world.visitor.post("/auth/password-link", 404, secret=secret)


async def test_resetting_a_password_signs_out_everywhere(world, operator):
    ana = await world.person("ana")
    socket, other = await ana.connect(), await ana.other_browser()
    assert operator("reset-password", ana.name, stdin="\ufeff new pass wörd \r\n").stdout == ""
    assert await socket.closed() == 4401
    await other.get("/me", 401)
    await world.sign_in(ana.name, " new pass wörd ")


async def test_suspending_shuts_out_only_the_kind_that_is_named(world, hearth, operator):
    person = await world.person("twin")
    agent = await world.create_agent(person.name)
    socket = await agent.connect()
    assert "--person or --agent" in refusal("suspend", person.name, DATABASE_URL=hearth.database_url)
    operator("suspend", person.name, "--agent")
    assert await socket.closed() == 4401
    await agent.get("/me", 401)
    await person.get("/me", 200)
    operator("unsuspend", person.name, "--agent")
    await agent.get("/me", 200)


def test_refusals_are_one_sentence(hearth, tmp_path):
    refused = partial(refusal, DATABASE_URL=hearth.database_url)
    assert "at least 8 characters" in refused("create-person", "shorty", stdin="short\n")
    assert refused("reset-password", "nobody", "--generate") == "No person is named 'nobody'."
    assert "There is no Hearth in" in refusal("suspend", "ana", HEARTH_DATA_DIR=tmp_path / "mistyped")
    assert not list(tmp_path.iterdir())


async def test_the_first_person_gets_in_when_sign_up_is_not_open(launch, tmp_path):
    """The commands use the private Postgres, both before Hearth has ever run and while it runs."""
    private = {"HEARTH_DATA_DIR": tmp_path / "data"}
    [password] = command("create-person", "ana", "--generate", **private).stdout.splitlines()
    hearth = launch(DATABASE_URL=None, HEARTH_SIGNUP="invite", **private)
    async with open_world(hearth) as world:
        sign_up = partial(world.visitor.post, "/auth/signup", 403, username="cyd", password=password)
        lab = await (await world.sign_in("ana", password)).new_server()
        assert (await sign_up()).code == "invite_needed"
        assert await (await world.sign_up("ben", inviteCode=lab.code)).ids("/servers") == [lab.id]

        hearth.restart(HEARTH_SIGNUP="closed")
        assert (await sign_up(inviteCode=lab.code)).code == "signup_closed"
        command("create-person", "cyd", stdin=password, **private)
        await (await world.sign_in("cyd", password)).join(lab)
