"""The route that bans. It is a change, and then perhaps thousands of jobs, which no other request should wait for."""

from hearth.api import batched
from hearth.api.call import Call
from hearth.core.servers import bans
from hearth.core.writes.jobs import Action, Target
from hearth.models.errors import Forbidden, NotFound, Refusal
from hearth.models.requests import NewBan, Unchecked
from hearth.runtime.tasks import in_portions


async def ban(call: Call, server_id: int, account_id: int, request: Unchecked[NewBan]) -> None:
    """Remove a member and keep them out. Needs Ban members, and with `deleteSeconds` Delete messages too.

    The ban takes effect first, and the answer comes once the messages are gone. Without an answer, repeat the request.
    """
    turns, digest, subject = call.services.turns, call.caller.digest, str(server_id)
    async with turns.take(digest, subject, writes=True), call.change() as change:
        sweep = await bans.ban(change, server_id, account_id, request)
    while sweep and sweep.before:
        async with turns.take(digest, subject, writes=False), call.services.pool.connection() as db:
            message_ids = await sweep.find_more(db)
        async for some in in_portions(message_ids):
            for _, outcome in await batched.run_jobs(call, Action.SWEEP, [Target("message", id) for id in some]):
                # A message may have gone meanwhile, and so may the right to delete it.
                if isinstance(outcome, Refusal) and not isinstance(outcome, NotFound | Forbidden):
                    raise outcome
