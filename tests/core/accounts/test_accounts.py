import pytest

from testbed.things import only
from tests.harness.world import PASSWORD, together, unique

WRONG = "Wrong username or password."


async def test_05_1_signing_up_creates_the_account_and_signs_in(world):
    for name, password in [("Z_9", "12345678"), (unique("Long").ljust(32, "x"), "🦊" * 1024)]:
        person = await world.sign_up(name, password)
        assert await person.get("/me") == person.account == {"id": person.id, "username": name, "kind": "human"}


async def test_05_2_a_taken_username_is_refused_in_any_case(world, ana):
    refusal = await world.visitor.post("/auth/signup", 409, username=ana.name.upper(), password="another one")
    assert refusal.error == "That username is taken."
    await world.visitor.post("/auth/signin", 401, username=ana.name, password="another one")


async def test_05_3_a_refusal_names_the_broken_rule(world):
    for name in ["ab", "a" * 33, "a b c", "a-b-c", "ñandu", "１２３", "", "abc\ndef", "[deleted]"]:  # noqa: RUF001
        refusal = await world.visitor.post("/auth/signup", 400, username=name, password=PASSWORD)
        assert "username" in refusal.error
    name = unique("new")
    for password in ["1234567", "🦊" * 7, "x" * 1025, ""]:
        refusal = await world.visitor.post("/auth/signup", 400, username=name, password=password)
        assert "password" in refusal.error
    await world.sign_up(name)


async def test_05_4_signing_in_needs_the_right_name_and_password(world, ana):
    assert await (await world.sign_in(ana.name.upper())).get("/me") == ana.account
    for name, password in [(ana.name, PASSWORD.upper()), (unique("nobody"), PASSWORD), ("?", "")]:
        response = await world.visitor.request("POST", "/auth/signin", json={"username": name, "password": password})
        assert (response.status_code, response.json()["error"]) == (401, WRONG)
        assert "Set-Cookie" not in response.headers


async def test_05_5_the_sign_in_is_a_lasting_cookie_that_scripts_cannot_read(world, ana):
    response = await world.visitor.request("POST", "/auth/signin", json={"username": ana.name, "password": PASSWORD})
    cookie, *attributes = response.headers.get_list("Set-Cookie")[0].split("; ")
    attributes = {attribute.lower() for attribute in attributes}
    assert cookie.startswith("hearth_session=")
    assert {"httponly", "path=/"} <= attributes
    assert attributes & {"samesite=lax", "samesite=strict"}
    assert any(attribute.startswith(("max-age", "expires")) for attribute in attributes)
    for _ in range(2):
        assert (await world.visitor.request("GET", "/me", {"Cookie": cookie})).json() == ana.account


async def test_05_6_signing_out_ends_that_sign_in_alone(ana):
    phone = await ana.other_browser()
    on_laptop, on_phone = await ana.connect(), await phone.connect()
    await phone.post("/auth/signout", 204)
    await phone.get("/me", 401)
    assert await on_phone.closed() == 4401
    assert await phone.refused_socket() == 401
    await ana.post("/servers", name="Still here")
    assert "server.added" in await on_laptop.types()


async def test_05_7_a_message_has_its_author(ana, ben, general):
    watching = await ben.connect()
    message = await ana.send(general, author=ben.account, authorId=ben.id)
    assert message.author == ana.account
    assert await ben.history(general) == [message]
    assert only(await watching.events(), "message.created").message == message


async def test_05_8_a_visitor_can_neither_read_nor_send(world, ana, general):
    await world.visitor.page(general, 401)
    await world.visitor.send(general, status=401)
    assert await ana.history(general) == []


async def test_05_9_a_visitor_gets_no_socket(world):
    assert await world.visitor.refused_socket() == 401
    assert await world.visitor.refused_socket(headers={"Cookie": "hearth_session=made-up"}) == 401


async def test_spaces_around_a_username_are_ignored_but_a_password_is_never_trimmed(world):
    name = unique("spaced")
    person = await world.sign_up(f" {name}\u3000", " pass word ")
    assert person.name == name
    await world.sign_in(f"\t{name} ", " pass word ")
    await world.visitor.post("/auth/signin", 401, username=name, password="pass word")


async def test_a_name_that_only_folds_to_a_username_does_not_sign_in(world):
    person = await world.person("kim")
    await world.visitor.post("/auth/signin", 401, username=person.name.replace("k", "\u212a"), password=PASSWORD)


async def test_one_of_two_sign_ups_for_a_name_wins(world):
    body = {"username": unique("twin"), "password": PASSWORD}
    answers = await together(*(world.visitor.request("POST", "/auth/signup", json=body) for _ in range(2)))
    assert sorted(answer.status_code for answer in answers) == [201, 409]


async def test_signing_up_with_an_invite_code_joins_that_server(world, ana, lab):
    watching = await ana.connect()
    newcomer = await world.sign_up(unique("new"), inviteCode=f"{world.hearth.url}/invite/{lab.code}")
    assert await newcomer.ids("/servers") == [lab.id]
    assert only(await watching.events(), "member.added").member.id == newcomer.id


async def test_signing_up_with_a_wrong_invite_code_creates_nothing(world, hive):
    name = unique("new")
    bodies = [{"username": name, "password": PASSWORD, "inviteCode": code} for code in ("nothing", hive.code)]
    unknown, for_agents = [await world.visitor.request("POST", "/auth/signup", json=body) for body in bodies]
    assert unknown.is_client_error
    assert (for_agents.status_code, for_agents.content) == (unknown.status_code, unknown.content)
    await world.sign_up(name)


async def test_changing_the_password_signs_out_the_other_browsers(world, ana):
    phone = await ana.other_browser()
    on_laptop, on_phone = await ana.connect(), await phone.connect()
    await ana.put("/me/password", 204, currentPassword=PASSWORD, newPassword="a new secret")
    assert await on_phone.closed() == 4401
    await phone.get("/me", 401)
    assert await on_laptop.events() == []
    await world.visitor.post("/auth/signin", 401, username=ana.name, password=PASSWORD)
    await world.sign_in(ana.name, "a new secret")


@pytest.mark.parametrize(
    ("current", "new", "status"), [("a wrong guess", "a new secret", 403), (PASSWORD, "short", 400)]
)
async def test_a_refused_password_change_changes_nothing(ana, current, new, status):
    phone = await ana.other_browser()
    await ana.put("/me/password", status, currentPassword=current, newPassword=new)
    await phone.get("/me")
    await ana.other_browser()


async def test_a_deleted_account_is_gone_and_its_name_is_free(world, ana, ben, lab):
    watching, own = await ana.connect(), await ben.connect()
    await ben.post("/me/delete", 403, password="a wrong guess")
    await ben.post("/me/delete", 204, password=PASSWORD)
    assert await own.closed() == 4401
    await ben.get("/me", 401)
    await world.visitor.post("/auth/signin", 401, username=ben.name, password=PASSWORD)
    events = await watching.events()
    assert only(events, "member.removed").accountId == ben.id
    assert only(events, "account.deleted").has(serverId=lab.id, accountId=ben.id)
    assert await ana.ids(lab / "members") == [ana.id]
    heir = await world.sign_up(ben.name)
    assert heir.id != ben.id
    assert await heir.get("/servers") == await heir.get("/conversations") == []


async def test_a_deleted_accounts_messages_and_reactions_stay(ana, ben, general):
    conversation = await ben.converse(ana)
    await ben.send(conversation, "in private")
    message = await ben.send(general, f"goodbye @{ana.name}")
    await ben.react(message)
    await ben.post("/me/delete", 204, password=PASSWORD)
    gone = {"id": ben.id, "username": "[deleted]", "kind": "human"}
    reactions = [{"emoji": "👍", "count": 1, "mine": False}]
    assert only(await ana.history(general)).has(author=gone, body=message.body, reactions=reactions)
    assert only(await ana.history(conversation)).author == (await ana.listed(conversation))["with"] == gone
    assert only(await ana.get("/search", q="goodbye")).message.author == gone
    assert only((await ana.get("/notifications")).notifications).message.author == gone
    await ana.send(conversation, status=403)
    await ana.post("/conversations", 403, username="[deleted]")


async def test_an_owner_must_hand_over_before_deleting_their_account(ana, ben, cyd, lab, atlas):
    alone = await ana.new_server(atlas, name="Just me and a bot")
    await ana.post("/me/delete", 409, password=PASSWORD)
    assert await ana.ids("/servers") == [lab.id, alone.id]
    await ana.patch(lab, ownerId=ben.id)
    watching = await atlas.connect()
    await ana.post("/me/delete", 204, password=PASSWORD)
    assert only(await watching.events(), "server.removed").serverId == alone.id
    await cyd.join(alone, 404)
    assert await ben.ids(lab / "members") == [ben.id]


@pytest.mark.parametrize("route", ["/auth/signin", "/auth/signup"])
async def test_signing_in_ends_the_sign_in_whose_cookie_it_replaces(ana, ben, route):
    elsewhere, socket = await ana.other_browser(), await ana.connect()
    await ana.post("/auth/signin", 401, username=ben.name, password="not the password")
    await ana.get("/me", 200)
    await ana.post(route, username=ben.name if route == "/auth/signin" else unique("new"), password=PASSWORD)
    assert await socket.closed() == 4401
    await ana.get("/me", 401)
    await elsewhere.get("/me", 200)


async def test_a_tab_that_expects_another_account_neither_reads_nor_acts(ana, ben, lab, general):
    await ben.send(general)  # Its viewer is now cached for sends.
    for method, route in [("GET", "/me"), ("POST", lab / "leave"), ("POST", general / "messages")]:
        refusal = await ben.call(method, route, 401, headers={"Hearth-Account": str(ana.id)}, json={"body": "hi"})
        assert refusal.code == "other_account"
    await ben.call("GET", lab, 200, headers={"Hearth-Account": str(ben.id)})
