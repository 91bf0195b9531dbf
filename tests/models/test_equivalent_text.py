"""Text that looks the same is the same: accents in either form, and what draws nothing."""

from unicodedata import normalize

import pytest
from argon2 import PasswordHasher

from testbed.postgres import sql
from tests.harness.world import unique

FORMS = [("NFC", "NFD"), ("NFD", "NFC")]
DESSERT = "crème brûlée 7"


@pytest.mark.parametrize(("stored", "typed"), FORMS)
async def test_a_password_works_in_either_form(world, stored, typed):
    person = await world.sign_up(unique("chef"), normalize(stored, DESSERT))
    await world.sign_in(person.name, normalize(typed, DESSERT))
    as_released = PasswordHasher(time_cost=1, memory_cost=64, parallelism=1).hash(normalize(stored, DESSERT))
    sql(world.hearth.database_url, "update accounts set password_hash = $2 where id = $1", person.id, as_released)
    await world.sign_in(person.name, normalize(typed, DESSERT))
    await world.visitor.post("/auth/signin", 401, username=person.name, password="creme brulee 7")


@pytest.mark.parametrize(("stored", "typed"), FORMS)
async def test_search_and_role_names_take_either_form(ana, lab, general, stored, typed):
    body = normalize(stored, "my résumé.pdf")
    await ana.send(general, body)
    assert await ana.search(normalize(typed, "RÉSUMÉ.pdf")) == [body]
    assert await ana.search("my re") == []
    role = await ana.new_role(lab, normalize(stored, "Équipe"))
    await ana.post(lab / "roles", 409, name=normalize(typed, "équipe"))
    await ana.patch(lab / "roles" / await ana.new_role(lab, "Other"), 409, name=normalize(typed, "Équipe"))
    await ana.patch(lab / "roles" / role, 200, name=normalize(typed, "ÉQUIPE"))


@pytest.mark.parametrize("blank", ["\u200b", " \u200d\ufe0f\n\u2060 ", "\u3164", "\ufeff"])
async def test_text_that_draws_nothing_is_empty(ana, atlas, lab, general, blank):
    assert (await ana.send(general, blank, 400)).error == "A message is 1 to 2,000 characters."
    await ana.patch(await ana.send(general), 400, body=blank)
    for caller, route in [(ana, "/servers"), (ana, lab / "roles"), (atlas, "/tokens")]:
        await caller.post(route, 400, name=blank)


async def test_several_lines_keep_their_first_indentation(ana, general):
    for typed, stored in {
        "    if x:\n        y()": "    if x:\n        y()",
        " \r\n\n\tif x:\r\n\t\ty()  \n\n": "\tif x:\r\n\t\ty()",
        "\n   one line \n": "one line",
    }.items():
        assert (await ana.send(general, typed)).body == stored


async def test_a_name_may_be_typed_as_a_mention(world, ana, ben, lab):
    planning = await ana.new_private_channel(lab)
    for sign in ("@", " \uff20"):
        assert (await ana.post("/conversations", 200, username=sign + ben.name))["with"].id == ben.id
        await ana.post(planning / "members", 204, username=sign + ben.name)
        assert await ana.ids(lab / "members", q=sign + ben.name) == [ben.id]
        await world.sign_in(sign + ben.name)
