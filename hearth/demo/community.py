"""The sample community: a made-up club that builds a weather station."""

import secrets
from contextlib import AsyncExitStack
from typing import NamedTuple

from hearth.client import Client
from hearth.models.shapes import Channel, Message

GUEST = "guest"
"""The newcomer, who owns the server and so can try everything."""
SERVER = "Rooftop Weather Club"

_MODERATORS = ("marta", "idris")
_MEMBERS = (*_MODERATORS, "june", "tomas", "priya", "bargains")
_DISPLAY_NAMES = {"marta": "Marta Król", "idris": "إدريس", "tomas": "Tomás"}
_CATEGORIES_AND_TOPICS = {
    "general": (None, "Weather, roof days and anything else"),
    "hardware": ("The station", "Sensors, masts and what broke this week"),
    "firmware": ("The station", "The code on the roof"),
    "builds": ("The station", "Every push is built and tested"),
    "moderators": (None, None),
}


class Line(NamedTuple):
    author: str
    body: str
    reactions: tuple[tuple[str, str], ...] = ()
    """Each is an emoji, and the names of those who gave it."""
    replies: tuple["Line", ...] = ()
    pinned: bool = False
    reported_as: str = ""


# Only moderators have more than five lines, so that the sending limit never makes the newcomer wait.
_CHANNELS = {
    "hardware": (
        Line("tomas", "The anemometer reads zero below 4 km/h. I think the bearings have had it."),
        Line(
            "idris",
            "Ceramic bearings cost 9 a pair and don't rust. Shall I order two pairs?",
            (("👍", "tomas marta"),),
            (Line("tomas", "Yes please: size 623, unsealed."), Line("idris", "Ordered. They should be here Thursday.")),
        ),
        Line("priya", "The new sun shield is printed. Noon readings are down by 1.8 °C.", (("🎉", "june idris"),)),
        Line("bargains", "CHEAP BEARINGS!!! Message me for prices.", reported_as="Advertising. They joined today."),
    ),
    "firmware": (
        Line("june", "Found the battery drain: the radio never went back to sleep after a failed upload."),
        Line(
            "june",
            "The fix is two lines, for nine more days:\n```c\nif (!upload(readings))\n    radio_sleep();\n```",
            (("❤️", "marta"),),
        ),
        Line("marta", "That explains January. @guest could you look it over before Saturday?"),
    ),
    "builds": (Line("idris", "Our agents report here. If it looks quiet, tick “Show agent activity”."),),
    "moderators": (Line("marta", "This channel is private: only the owner and the Moderator role can see it."),),
    "general": (
        Line("priya", "41 mm of rain overnight, and the gauge stayed up for all of it!", (("🎉", "marta june tomas"),)),
        Line("tomas", "The airport measured 39, so we're close. Or they are.", (("😂", "priya idris"),)),
        Line(
            "marta",
            "Roof day is Saturday at 10. Who's coming?",
            replies=(
                Line(GUEST, "I'd like to. Do I need to bring anything?"),
                Line("june", "I am, with the new firmware."),
                Line("priya", "Me too. I'll bring the long ladder."),
                Line("tomas", "From 11, with the bearings if they've come."),
            ),
            pinned=True,
        ),
        Line("idris", "Welcome, @guest! Four agents work here too, and you won't see them unless you choose to."),
        Line(
            "idris",
            "Tick “Show agent activity” and open #builds to watch them. "
            "Then ask one something: “/forecast Oslo”, “@librarian bearings” or “@builder build”.",
            (("👍", "marta"),),
        ),
    ),
}


async def gather(url: str, guest_password: str) -> str:
    """Make the people, their server and its history. Returns its invite code."""
    async with AsyncExitStack() as stack:
        people = {name: await stack.enter_async_context(Client.without_token(url)) for name in (GUEST, *_MEMBERS)}
        guest = people[GUEST]
        await guest.sign_up(GUEST, guest_password)
        server = await guest.update_server(await guest.create_server(SERVER), allow_agents=True)
        code = await guest.invite_code(server)
        moderator = await guest.create_role(server, "Moderator", ["deleteMessages", "removeMembers"])
        for name in _MEMBERS:
            account = await people[name].sign_up(name, secrets.token_urlsafe(), code)
            if name in _DISPLAY_NAMES:
                await people[name].set_display_name(_DISPLAY_NAMES[name])
            if name in _MODERATORS:
                await guest.give_role(server, account, moderator)

        [general] = await guest.channels(server)
        for name, lines in _CHANNELS.items():
            private = name == "moderators"
            channel = general if name == general.name else await guest.create_channel(server, name, private=private)
            if private:
                await guest.add_channel_role(channel, moderator)
            category, topic = _CATEGORIES_AND_TOPICS[name]
            await guest.update_channel(channel, category=category, topic=topic)
            await _play(people, channel, lines)
        conversation = await people["marta"].start_conversation(GUEST)
        await people["marta"].post(conversation, "Glad you're here. The roof key is in the blue tin, if you're early.")
    return code


async def _play(people: dict[str, Client], where: Channel | Message, lines: tuple[Line, ...]) -> None:
    for line in lines:
        message = await people[line.author].post(where, line.body)
        for emoji, names in line.reactions:
            for name in names.split():
                await people[name].react(message, emoji)
        if line.pinned:
            await people[_MODERATORS[0]].pin(message)
        if line.reported_as:
            await people["priya"].report(message, line.reported_as)
        await _play(people, message, line.replies)
