"""How long the resident agent takes to answer, beyond its model's time: `python -m bench.resident`.

A person calls it in a server of 100,000 messages. A scripted model searches for a rare and a common word, then cites
three results. The time runs from the person's send to the answer's arrival on her socket.
"""

import asyncio
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from hearth.client import Client, Place
from hearth.models.events import MessageCreated
from testbed import text
from testbed.launcher import Hearth
from testbed.postgres import Postgres
from testbed.scripted_model import ScriptedModel, use
from testbed.seeding import PASSWORD, Plan, Room, User, seed_hearth, wait_for_search_index

MESSAGES, CALLS = 100_000, 20
PAUSE_SECONDS = 1.05  # Keeps the agent under its sending limit.


async def time_calls(url: str, room: Room, person: User, agent: User, model: ScriptedModel) -> list[float]:
    times = []
    async with Client.without_token(url) as client:
        await client.sign_in(person.name, PASSWORD)
        await client.show_agents(room.id)
        async with client.events() as stream:
            for _ in range(CALLS + 1):
                model.will(
                    use("search_history", words=f"{text.RARE_WORD} the"),
                    lambda request: "It is so " + "".join(f"[{each.source}]" for each in request.result[:3]),
                )
                start = time.perf_counter()
                call = await client.send(Place(channel_id=room.general), f"@{agent.name} what did we decide?")
                async for event in stream:
                    if isinstance(event, MessageCreated) and event.message.parent_id == call:
                        assert "\n[3] Message" in event.message.body, event.message.body
                        break
                times.append(1000 * (time.perf_counter() - start))
                await asyncio.sleep(PAUSE_SECONDS)
    return times


def main() -> None:
    plan = Plan()
    person, agent, *_ = users = plan.add_users(50, agent_every=50)
    room = plan.add_room(users, channels=5, messages=MESSAGES)
    with Postgres() as postgres, ScriptedModel() as model, tempfile.TemporaryDirectory() as folder:
        with Hearth(database := postgres.new_database()) as hearth:
            asyncio.run(seed_hearth(database, plan))
            asyncio.run(wait_for_search_index(database))
            Path(folder, "persona.md").touch()
            Path(folder, "profile.toml").write_text(
                f'[[models]]\nname = "scripted"\nurl = "{model.url}/v1"\n[[grants]]\naccount = {person.id}\n'
            )
            command = [sys.executable, "-m", "hearth", "agent", "run", folder]
            environment = os.environ | {"HEARTH_URL": hearth.url, "HEARTH_TOKEN": agent.secret}
            with subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True) as running:
                try:
                    assert any("Listening" in line for line in running.stderr or ()), "The agent didn't start."
                    first, *times = asyncio.run(time_calls(hearth.url, room, person, agent, model))
                finally:
                    running.terminate()
        print(f"First answer {first:.0f} ms. Of the next {CALLS}: ", end="")
        print(f"fastest {min(times):.0f}, median {statistics.median(times):.0f}, slowest {max(times):.0f} ms.")


if __name__ == "__main__":
    main()
