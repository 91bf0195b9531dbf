"""Commands about sources, memory and the library."""

import asyncio

from hearth.resident import memory
from hearth.resident.access import Declined, permit
from hearth.resident.commands.call import Call
from hearth.resident.sources import listing, standings_of


async def sources(call: Call) -> str:
    store, place = call.home.store, call.place
    # A schedule's answer isn't in the thread: it starts it.
    answer = store.letters.last("cited is not null and (place = ? or message_id = ?)", place, place.parent_id)
    if not (answer and answer.cited):
        return "My last answer here cites nothing." if answer else "I have given no answer in this thread."
    cited = [store.sources[int(id)] for id in answer.cited.split()]
    return listing(cited, await standings_of(call.home, cited, place))


async def facts(call: Call, words: str) -> str:
    recalled = await memory.recall(call.home, call.place, words.split())
    entries = [f"Fact {fact.id}: {fact.text}\n{listing(sources, standings)}" for fact, sources, standings in recalled]
    if len(entries) == memory.MOST_RECALLED:
        entries.append("These are the newest. Find others with /memory and a word.")
    return "\n\n".join(entries) or f"I remember nothing {'like that ' if words else ''}here."


async def forget(call: Call, number: str) -> str:
    home = call.home
    fact = home.store.facts.last("id = ?", int(number))
    if not (fact and await home.audiences.may_read(call.place, fact.place)):
        raise Declined(f"I have no fact {number} here; /memory lists them.")
    if fact.owner_id != call.account.id:
        permit(home.profile, call.account.id, "change")
    home.store.facts.remove("id = ?", fact.id)
    return f"Forgot fact {fact.id}."


async def revert(call: Call, commit: str) -> str:
    library = await call.home.library_to_change(call.place)
    path, undoing = await asyncio.to_thread(
        library.revert, commit.lower(), f"{call.account.username} ({call.account.id})"
    )
    return f"Reverted {path} in commit {undoing[:8]}."
