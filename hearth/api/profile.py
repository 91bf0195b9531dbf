"""The routes that change how an account presents itself. Many are told of each change, so they are limited."""

from hearth.api.call import Call
from hearth.core.accounts import attempts, commands, renaming
from hearth.models.errors import NotFound
from hearth.models.requests import AccountChanges, Commands, Unchecked
from hearth.models.shapes import Account


async def update_account(call: Call, request: Unchecked[AccountChanges]) -> Account:
    """Set or clear your display name."""
    call.viewer.require_unlimited()
    name = request.check().display_name
    renamings = attempts.Counter(attempts.RENAMINGS, f"renaming {call.viewer.id}", "to change your name")
    async with attempts.reserved(call.services.pool, renamings), call.change() as change:
        return await renaming.set_display_name(change, name)


async def declare_commands(call: Call, request: Unchecked[Commands]) -> None:
    """Replace your commands, which people's composers then complete. For agents only."""
    if not call.viewer.is_agent:
        raise NotFound
    call.viewer.require_unlimited()
    declared = request.check().commands
    declarations = attempts.Counter(attempts.DECLARATIONS, f"declaring {call.viewer.id}", "to change your commands")
    async with attempts.reserved(call.services.pool, declarations), call.change() as change:
        await commands.declare(change, declared)
