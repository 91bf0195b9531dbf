"""Asking every gateway something: the question goes out by NOTIFY, and the answers come back through a table."""

from secrets import randbits
from typing import Any, Literal, NamedTuple

import orjson
import trio

from hearth.dashboard import processes
from hearth.db.connection import DbConnection
from hearth.db.pool import Pool

CHANNEL = "hearth_questions"
TIMEOUT_SECONDS = 3
LOOK_SECONDS = 0.015

Topic = Literal["connections", "actor", "agents", "disconnect"]


class Question(NamedTuple):
    id: int
    topic: Topic
    about: Any


class Answers(NamedTuple):
    given: list[Any]
    missing: int


async def ask(pool: Pool, topic: Topic, about: object = None) -> Answers:
    """A gateway that is known not to respond is asked too, but not waited for."""
    id = randbits(63)
    async with pool.connection() as db:
        gateways = {id: each for id, each in (await processes.running(db)).items() if each.type == "gateway"}
        await db.execute("select pg_notify($1, $2)", CHANNEL, orjson.dumps([id, topic, about]).decode())
    awaited = {id for id, gateway in gateways.items() if gateway.responding}
    answers: dict[int, Any] = {}
    asked = trio.current_time()
    while awaited - answers.keys() and (waited := trio.current_time() - asked) < TIMEOUT_SECONDS:
        await trio.sleep(max(LOOK_SECONDS, waited / 4))
        async with pool.connection() as db:
            rows = await db.rows("delete from answers where question_id = $1 returning process_id, answer", id)
        answers |= {process_id: orjson.loads(answer) for process_id, answer in rows}
    return Answers(list(answers.values()), len(gateways.keys() - answers.keys()))


def read(payload: str) -> Question:
    return Question(*orjson.loads(payload))


async def reply(db: DbConnection, process_id: int, question: Question, answer: object) -> None:
    await db.execute(
        "insert into answers (question_id, process_id, answer) values ($1, $2, $3)",
        question.id,
        process_id,
        orjson.dumps(answer),
    )
