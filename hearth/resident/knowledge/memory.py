"""Remembered facts. Each is told only to those who can read where it was learned, and is deleted with its sources."""

from hearth.client import Place
from hearth.resident.knowledge.sources import SourceStatus, statuses_of
from hearth.resident.resident import Resident
from hearth.resident.state.records import Basis, Fact, Source, Task

MAX_RECALLED = 20


def remember(resident: Resident, task: Task, text: str, source_ids: list[int]) -> Fact:
    fact = resident.store.facts.add(Fact(place=task.place, owner_id=task.owner_id, text=text))
    for id in source_ids:
        resident.store.bases.add(Basis(fact_id=fact.id, source_id=id))
    return fact


def forget_message(resident: Resident, message_id: int) -> None:
    resting_on_it = (
        "select fact_id from bases join sources on sources.id = source_id where kind = 'message' and ref = ?"
    )
    resident.store.facts.remove(f"id in ({resting_on_it})", str(message_id))
    resident.store.instructions.remove("message_id = ?", message_id)


async def recall(
    resident: Resident, readers: Place, words: list[str]
) -> list[tuple[Fact, list[Source], list[SourceStatus]]]:
    """The newest facts that contain any of the words, or the newest of all if there are no words.

    Their sources are checked again, because the agent may have missed a message's deletion, and because deleting a
    channel or a note removes no fact by itself.
    """
    recalled: list[tuple[Fact, list[Source], list[SourceStatus]]] = []
    for fact in reversed(resident.store.facts.where("true")):
        matches = not words or any(word.casefold() in fact.text.casefold() for word in words)
        if not (matches and await resident.visibility.may_read(readers, fact.place)):
            continue
        sources = resident.store.sources.where("id in (select source_id from bases where fact_id = ?)", fact.id)
        if any(source.kind == "note" for source in sources) and not resident.library_for(readers):
            continue
        statuses = await statuses_of(resident, sources, readers)
        if "deleted" in statuses:
            resident.store.facts.remove("id = ?", fact.id)
        else:
            recalled.append((fact, sources, statuses))
        if len(recalled) == MAX_RECALLED:
            break
    return recalled
