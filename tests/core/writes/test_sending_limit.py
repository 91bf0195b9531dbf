import pytest

from testbed.things import each, read
from tests.harness.world import together

pytestmark = pytest.mark.usefixtures("clock")

TOO_FAST = "You're sending messages too fast."


async def allowance(person, place):
    """How many of six messages are accepted."""
    acks = await (await person.connect()).send_all(place, "abcdef")
    statuses = each(acks, "status")
    assert statuses == sorted(statuses)
    assert set(statuses) <= {201, 429}
    return statuses.count(201)


async def test_20_1_the_sixth_message_is_refused_until_the_time_given(clock, ana, ben, general):
    parent, conversation, socket = await ana.send(general), await ben.converse(ana), await ben.connect()
    await ben.send(general)
    clock.advance(2)
    for place in (parent, conversation, parent, general):
        await ben.send(place)
    for place in (parent, conversation):
        assert (await socket.send(place, "sixth")).has(status=429, error=TOO_FAST, retryAfter=3)
    response = await ben.request("POST", general / "messages", json={"body": "sixth"})
    assert (response.status_code, response.headers["Retry-After"]) == (429, "3")
    assert read(response.content).has(error=TOO_FAST, retryAfter=3)
    assert await ana.search("sixth") == []

    clock.advance(2.9)
    assert (await ben.send(general, status=429)).retryAfter == 1
    clock.advance(0.1)
    assert await allowance(ben, general) == 1  # Only the first message has left the window.
    clock.advance(2)
    assert await allowance(ben, general) == 4


async def test_20_3_only_accepted_messages_count(ana, ben, lab, general):
    closed = await ana.new_channel(lab)
    await ana.put(closed / "overrides" / "everyone", send="deny")
    message = await ben.send(general, nonce="once")
    await ben.send(general, status=200, nonce="once")
    await ben.send(general, "", 400)
    await ben.send(closed, status=403)
    await ben.patch(message, body="edited")
    await ben.react(message)
    assert await allowance(ben, general) == 4
    await ben.patch(message, body="edited again")
    await ben.react(message, "🎉")
    await ben.delete(message)
    await ben.send(general, status=429)


async def test_20_4_the_limit_is_the_accounts_across_browsers_and_sockets(ana, ben, cyd, lab, general):
    await cyd.join(lab)
    phone, conversation = await ben.other_browser(), await ben.converse(ana)
    sockets = [await ben.connect() for _ in range(4)]
    answers = await together(
        *(browser.request("POST", conversation / "messages", json={"body": "hi"}) for browser in [ben, phone] * 3),
        *(socket.send(general, "hi") for socket in sockets),
    )
    statuses = [answer.status_code for answer in answers[:6]] + each(answers[6:], "status")
    assert sorted(statuses) == [201] * 5 + [429] * 5
    assert await allowance(cyd, general) == 5


async def test_22_5_the_exemption_follows_the_channels_delete_permission(ana, ben, lab, general):
    help_ = await ana.new_channel(lab, "help")
    await ana.put(help_ / "overrides" / "everyone", delete="allow")
    assert await allowance(ben, help_) == 6
    assert await allowance(ben, general) == 5
    assert await allowance(ben, await ana.send(help_)) == 6
    role = await ana.new_role(lab, "Moderator", "deleteMessages", holders=[ben])
    await ben.send(general)
    await ana.put(general / "overrides" / role, delete="deny")
    await ben.send(general, status=429)


async def test_an_owner_is_limited_only_in_direct_messages(ana, ben, general):
    assert await allowance(ana, general) == 6
    assert await allowance(ana, await ana.converse(ben)) == 5
    await ana.send(general)


async def test_a_repeat_is_answered_even_at_the_limit(ben, general):
    first = await ben.send(general, nonce="k")
    assert await allowance(ben, general) == 4
    assert await ben.send(general, status=200, nonce="k") == first
    await ben.send(general, "another body", 409, nonce="k")
    await ben.send(general, "", 400)
