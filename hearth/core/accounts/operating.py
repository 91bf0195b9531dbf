"""What the operator does to accounts by name, from the command line."""

from hearth.core.access import lookup
from hearth.core.access.transactions import account_locks, committing, take_locks
from hearth.core.access.viewer import account_from
from hearth.core.accounts import accounts, passwords
from hearth.core.servers import imports
from hearth.db.connection import DbConnection
from hearth.models.errors import Conflict, NotFound
from hearth.models.requests import SignUp
from hearth.models.shapes import Account, Kind
from hearth.models.text import bare_name

_NOUNS = {"human": "person", "agent": "agent", None: "account"}


async def find(db: DbConnection, username: str, kind: Kind | None) -> Account:
    """A person and an agent may share a name; then `kind` must say which."""
    name = bare_name(username)
    kinds: list[Kind] = [kind] if kind else ["human", "agent"]
    found = [row for each in kinds if name.isascii() and (row := await lookup.account_named(db, each, name))]
    if not found:
        raise NotFound(f"No {_NOUNS[kind]} is named {name!r}.")
    if len(found) > 1:
        raise Conflict(f"Both a person and an agent are named {name}: add --person or --agent.")
    return account_from(found[0])


async def find_owner(db: DbConnection, username: str) -> Account:
    """A person who can own a server."""
    person = await find(db, username, "human")
    if await imports.is_unclaimed(db, person.id):
        raise Conflict(f"Nobody has claimed the account {person.username} yet, so it can't own a server.")
    return person


async def create_person(db: DbConnection, request: SignUp) -> Account:
    """Create an account, even if sign-up is closed."""
    return await accounts.create(db, "human", request.username, await passwords.hash_of(request.password))


async def reset_password(db: DbConnection, person: Account, password: str) -> None:
    """Also ends all of the person's sign-ins, and closes their sockets."""
    password_hash = await passwords.hash_of(password)
    async with committing(db) as effects:
        await take_locks(db, account_locks([person.id]), changes_access=True)
        await accounts.set_password(db, effects, person.id, password_hash)


async def has_people(db: DbConnection) -> bool:
    return bool(await db.value("select exists(select from accounts where kind = 'human' and not deleted)"))
