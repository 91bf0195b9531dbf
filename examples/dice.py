"""Rolls dice for whoever writes `!roll` or `!roll 20`. Run it with HEARTH_URL and HEARTH_TOKEN set."""

import random

from hearth.client import Bot, Incoming

bot = Bot(position="dice.position")


@bot.message(r"^!roll( [1-9][0-9]{0,5})?$")
async def roll(message: Incoming) -> None:
    sides = int(message.body.removeprefix("!roll") or 6)
    await message.reply(f"{message.author.username} rolled {random.randint(1, sides)} of {sides}.")


bot.run()
