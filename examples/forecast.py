"""Streams a made-up forecast for `/forecast Oslo`, with a button. Run it with HEARTH_URL and HEARTH_TOKEN set."""

import anyio

from hearth.client import Bot, Button, Incoming, Press

bot = Bot()


@bot.command("forecast", "Tomorrow's weather, made up")
async def forecast(message: Incoming) -> None:
    text = f"Tomorrow in {message.argument or 'town'}: fog until ten, then sun. A west wind brings rain by evening."
    async with message.stream(actions=[Button(id="umbrella", label="Do I need an umbrella?")]) as answer:
        for word in text.split():
            await anyio.sleep(0.2)  # A model's tokens would arrive here.
            await answer.write(word + " ")


@bot.press("umbrella")
async def advise(press: Press) -> None:
    await press.edit(f"{press.message.body}\nYes, {press.account.username}: take one.", actions=[])


if __name__ == "__main__":
    bot.run()
