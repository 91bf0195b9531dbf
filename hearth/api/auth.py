"""The routes that deal in cookies, passwords and invite codes, where guessing is limited."""

from typing import Annotated

from hearth.api import batched
from hearth.api.call import Call
from hearth.core.accounts import accounts, attempts, guesses, password_links, sign_ins
from hearth.core.accounts.sign_ins import SignedIn
from hearth.core.servers import members
from hearth.core.writes.jobs import Action
from hearth.ingress import cookies
from hearth.models.errors import Forbidden, NotFound
from hearth.models.requests import (
    Confirmation,
    InviteCode,
    Join,
    LinkSecret,
    NewPassword,
    PasswordReset,
    SignIn,
    SignUp,
    Unchecked,
)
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
    pool, browser = call.services.pool, call.caller.browser
    sign_ups = attempts.SIGN_UPS.by_address(browser.address)
    try:
        async with attempts.reserved(pool, sign_ups), call.limited(attempts.WRONG_INVITES):
            signed_in = await accounts.sign_up(pool, checked, browser)
    except NotFound as unknown:
        raise Forbidden(str(unknown), unknown.code) from None
    return await _enter(call, signed_in)


async def sign_in(call: Call, request: Unchecked[SignIn]) -> Account:
    """Sign in as a person. The answer sets the `hearth_session` cookie, and ends the sign-in that it replaces."""
    call.caller.require_own_origin()
    checked = request.check()
    pool, browser = call.services.pool, call.caller.browser
    async with guesses.signing_in(pool, checked.username, browser):
        signed_in = await accounts.sign_in(pool, checked, browser)
    return await _enter(call, signed_in)


async def check_link(call: Call, request: Unchecked[LinkSecret]) -> Account:
    """The person whose password a link can set. It doesn't use the link up; a dead one is 404."""
    secret = request.check().secret
    async with call.services.pool.connection() as db:
        return await password_links.holder(db, secret)


async def reset_password(call: Call, request: Unchecked[PasswordReset]) -> Account:
    """Set a password with a link from the operator. This signs you in, and ends your other sign-ins."""
    call.caller.require_own_origin()
    return await _enter(call, await accounts.reset_password(call.services.pool, request.check(), call.caller.browser))


async def _enter(call: Call, signed_in: SignedIn) -> Account:
    """A browser is one account at a time, so the sign-in that its old cookie stood for ends."""
    if replaced := call.caller.cookie(cookies.SESSION):
        await sign_ins.end_by_secret(call.services.pool, replaced)
    call.set_cookie(cookies.SESSION, signed_in.secret)
    call.set_cookie(cookies.BROWSER, signed_in.browser_secret)
    return signed_in.account


async def sign_out(call: Call) -> None:
    """End this sign-in, and close its sockets. Your other browsers stay signed in."""
    async with call.change() as change:
        browser_secret = await accounts.sign_out(change, call.caller.browser)
    call.set_cookie(cookies.SESSION, None)
    call.set_cookie(cookies.BROWSER, browser_secret)


async def change_password(call: Call, request: Unchecked[NewPassword]) -> None:
    """Change your password, which signs out your other browsers."""
    async with guesses.confirming(call.services.pool, call.viewer.account, call.caller.address):
        await accounts.change_password(call.services.pool, call.viewer, request)


async def delete_account(call: Call, request: Unchecked[Confirmation]) -> None:
    """Delete your account. Your messages and reactions stay, shown as from `[deleted]`.

    Servers that you own go too, unless other people are in one, which is 409.
    """
    async with guesses.confirming(call.services.pool, call.viewer.account, call.caller.address):
        await accounts.delete(call.services.pool, call.viewer, request)
    call.set_cookie(cookies.SESSION, None)


async def issue_link(call: Call, account_id: int) -> PasswordLink:
    """A link with which a person sets a new password. It works once, for 24 hours, and replaces any earlier one.

    For an imported account that nobody has claimed, it is a claim link, and works for 30 days.
    """
    async with call.services.pool.connection() as db:
        return await password_links.issue(db, account_id, call.caller.site)


async def join(call: Call, request: Unchecked[Join]) -> Annotated[bytes, Server]:
    """Join a server with its invite code or link. Joining again changes nothing."""
    async with call.limited(attempts.WRONG_INVITES):
        return await batched.submit(call, Action.JOIN, None, request)


async def invitation(call: Call, path: Unchecked[InviteCode]) -> Invitation:
    """The server that an invite code lets people into. It needs no sign-in, and a wrong code counts as a guess."""
    code = path.check().code
    async with call.limited(attempts.WRONG_INVITES), call.services.pool.connection() as db:
        return await members.invitation(db, code)
