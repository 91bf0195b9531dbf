from testbed.postgres import sql
from tests.harness.world import PASSWORD, eventually, together

LEFT = """
    select 'message' from messages where home_id = $1
    union select 'participant' from participants where conversation_id = $1
    union select 'read mark' from reads where feed_id = $1
    union select 'stream' from streams where id = any($2)
    union select 'version' from versions where -lock = any($2)
"""


async def test_a_conversation_goes_with_the_second_of_its_accounts(hearth, ana, ben, cyd, dee, lab):
    for person in (cyd, dee):
        await person.join(lab)
    in_turn, at_once = await ben.converse(cyd), await cyd.converse(dee)
    message = await ben.send(in_turn, "between us")
    await dee.send(at_once)
    await ben.post("/me/delete", password=PASSWORD)
    await cyd.react(message)
    assert await cyd.bodies(in_turn) == ["between us"]
    await together(*(person.post("/me/delete", password=PASSWORD) for person in (cyd, dee)))

    async def is_all_gone():
        accounts = [ben.id, cyd.id, dee.id]
        return not any(sql(hearth.database_url, LEFT, each.id, accounts) for each in (in_turn, at_once))

    await eventually(is_all_gone)
