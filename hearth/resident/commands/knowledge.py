"""Commands about sources, memory and the library."""

import asyncio

from hearth.resident.commands.invocation import Invocation
from hearth.resident.knowledge import memory
from hearth.resident.knowledge.sources import listing, statuses_of
from hearth.resident.policy.access import Declined, permit


async def sources(invocation: Invocation) -> str:
    store, place = invocation.resident.store, invocation.place
    # A schedule's answer is the thread's first message, not a reply in it.
    answer = store.letters.last("cited is not null and (place = ? or message_id = ?)", place, place.parent_id)
    if not (answer and answer.cited):
        return "My last answer here cites nothing." if answer else "I have given no answer in this thread."
    cited = [store.sources[int(id)] for id in answer.cited.split()]
    return listing(cited, await statuses_of(invocation.resident, cited, place))


async def facts(invocation: Invocation, words: str) -> str:
    recalled = await memory.recall(invocation.resident, invocation.place, words.split())
    entries = [f"Fact {fact.id}: {fact.text}\n{listing(sources, statuses)}" for fact, sources, statuses in recalled]
    if len(entries) == memory.MAX_RECALLED:
        entries.append("These are the newest. Find others with /memory and a word.")
    return "\n\n".join(entries) or f"I remember nothing {'like that ' if words else ''}here."


async def forget(invocation: Invocation, number: str) -> str:
    resident = invocation.resident
    fact = resident.store.facts.last("id = ?", int(number))
    if not (fact and await resident.visibility.may_read(invocation.place, fact.place)):
        raise Declined(f"I have no fact {number} here; /memory lists them.")
    if fact.owner_id != invocation.account.id:
        permit(resident.profile, invocation.account.id, "change")
    resident.store.facts.remove("id = ?", fact.id)
    return f"Forgot fact {fact.id}."


async def revert(invocation: Invocation, commit: str) -> str:
    library = await invocation.resident.library_to_change(invocation.place)
    path, undoing = await asyncio.to_thread(
        library.revert, commit.lower(), f"{invocation.account.username} ({invocation.account.id})"
    )
    return f"Reverted {path} in commit {undoing[:8]}."
