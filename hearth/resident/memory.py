"""Facts. Each is known only to audiences that can read where it was learned, and lasts only as long as its sources."""

from hearth.client import Place
from hearth.resident.home import Home
from hearth.resident.records import Basis, Fact, Source, Task
from hearth.resident.sources import Standing, standings_of

MOST_RECALLED = 20


def remember(home: Home, task: Task, text: str, source_ids: list[int]) -> Fact:
    fact = home.store.facts.add(Fact(place=task.place, owner_id=task.owner_id, text=text))
    for id in source_ids:
        home.store.bases.add(Basis(fact_id=fact.id, source_id=id))
    return fact


def forget_message(home: Home, message_id: int) -> None:
    resting_on_it = (
        "select fact_id from bases join sources on sources.id = source_id where kind = 'message' and ref = ?"
    )
    home.store.facts.remove(f"id in ({resting_on_it})", str(message_id))
    home.store.instructions.remove("message_id = ?", message_id)


async def recall(home: Home, audience: Place, words: list[str]) -> list[tuple[Fact, list[Source], list[Standing]]]:
    """The newest facts with any of the words; with no words, the newest of all.

    Their sources are checked again, since a deletion may have been missed or may be of a channel or a note.
    """
    recalled: list[tuple[Fact, list[Source], list[Standing]]] = []
    for fact in reversed(home.store.facts.where("true")):
        matches = not words or any(word.casefold() in fact.text.casefold() for word in words)
        if not (matches and await home.audiences.may_read(audience, fact.place)):
            continue
        sources = home.store.sources.where("id in (select source_id from bases where fact_id = ?)", fact.id)
        if any(source.kind == "note" for source in sources) and not home.library_for(audience):
            continue
        standings = await standings_of(home, sources, audience)
        if "deleted" in standings:
            home.store.facts.remove("id = ?", fact.id)
        else:
            recalled.append((fact, sources, standings))
        if len(recalled) == MOST_RECALLED:
            break
    return recalled
