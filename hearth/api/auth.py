"""The routes that deal in cookies, passwords and invite codes, where guessing is limited by address."""

from hearth.api.call import Call
from hearth.core.accounts import accounts, attempts, password_links
from hearth.core.servers import members
from hearth.ingress.caller import COOKIE
from hearth.models.errors import Forbidden, NotFound
from hearth.models.requests import Confirmation, InviteCode, Join, NewPassword, SignIn, SignUp, Unchecked
from hearth.models.shapes import Account, Invitation, PasswordLink, Server


async def sign_up(call: Call, request: Unchecked[SignUp]) -> Account:
    """Create a person's account, and sign in to it."""
    call.caller.require_own_origin()
    mode = call.services.settings.signup
    if mode == "closed":
        raise Forbidden("This Hearth isn't taking new accounts; ask its operator for one.", "signup_closed")
    checked = request.check()
    if mode == "invite" and not checked.invite_code:
        raise Forbidden("You need an invite code to create an account here.", "invite_needed")
    try:
        async with call.limited(attempts.SIGN_UPS), call.limited(attempts.WRONG_INVITES):
            account, secret = await accounts.sign_up(call.services.pool, checked)
    except NotFound as unknown:
        raise Forbidden(str(unknown), unknown.code) from None
    await _replace_sign_in(call, secret)
    return account


async def sign_in(call: Call, request: Unchecked[SignIn]) -> Account:
    """Sign in as a person. The answer sets the `hearth_session` cookie, and ends the sign-in that it replaces."""
    call.caller.require_own_origin()
    checked = request.check()
    async with call.limited(attempts.WRONG_PASSWORDS):
        account, secret = await accounts.sign_in(call.services.pool, checked)
    await _replace_sign_in(call, secret)
    return account


async def _replace_sign_in(call: Call, secret: str) -> None:
    """A browser is one account at a time, so the sign-in that its old cookie stood for ends."""
    if replaced := call.caller.cookie(COOKIE):
        await accounts.end_sign_in(call.services.pool, replaced)
    call.set_cookie(secret)


async def sign_out(call: Call) -> None:
    """End this sign-in, and close its sockets. Your other browsers stay signed in."""
    async with call.change() as change:
        await accounts.sign_out(change)
    call.set_cookie(None)


async def change_password(call: Call, request: Unchecked[NewPassword]) -> None:
    """Change your password, which signs out your other browsers."""
    async with call.limited(attempts.WRONG_PASSWORDS):
        await accounts.change_password(call.services.pool, call.viewer, request)


async def delete_account(call: Call, request: Unchecked[Confirmation]) -> None:
    """Delete your account. Your messages and reactions stay, shown as from `[deleted]`.

    Servers that you own go too, unless other people are in one, which is 409.
    """
    async with call.limited(attempts.WRONG_PASSWORDS):
        await accounts.delete(call.services.pool, call.viewer, request)
    call.set_cookie(None)


async def issue_link(call: Call, account_id: int) -> PasswordLink:
    """A link with which a person sets a new password. It works once, for 24 hours, and replaces any earlier one."""
    async with call.services.pool.connection() as db:
        return await password_links.issue(db, account_id, call.caller.site)


async def join(call: Call, request: Unchecked[Join]) -> Server:
    """Join a server with its invite code or link. Joining again changes nothing."""
    async with call.limited(attempts.WRONG_INVITES), call.change() as change:
        return await members.join(change, request)


async def invitation(call: Call, path: Unchecked[InviteCode]) -> Invitation:
    """The server that an invite code lets people into. It needs no sign-in, and a wrong code counts as a guess."""
    code = path.check().code
    async with call.limited(attempts.WRONG_INVITES), call.services.pool.connection() as db:
        return await members.invitation(db, code)
