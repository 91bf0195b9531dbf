"""What anyone may ask of Hearth itself."""

from hearth.api.call import Call
from hearth.db.connection import unavailable
from hearth.ingress import handoff
from hearth.models.shapes import About, Health


async def health(call: Call) -> Health:
    """200 when all works; 503 while the database or live delivery is down."""
    async with call.services.pool.connection() as db:
        await db.execute("select (select max(id) from credentials), (select max(id) from messages)")
    # On a full disk, a connection that is already open can go on working while most others fail.
    if call.services.pool.is_failing:
        raise unavailable()
    for gateway in call.services.settings.gateway_sockets:
        if not await handoff.is_delivering(gateway):
            raise handoff.delivery_down()
    return Health(ok=True)


async def about(call: Call) -> About:
    """Who may sign up, and the address that invite links use."""
    settings = call.services.settings
    return About(signup=settings.signup, public_url=settings.origin)
