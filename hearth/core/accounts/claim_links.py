"""The operator's list of links with which people claim their imported accounts."""

from typing import NamedTuple

from hearth.core.accounts import password_links
from hearth.core.servers.imports import UNCLAIMED
from hearth.db.connection import DbConnection
from hearth.models.errors import Conflict, NotFound
from hearth.models.text import folded


class Listed(NamedTuple):
    username: str
    display_name: str
    original_id: str
    link: str


async def find_server(db: DbConnection, name_or_id: str | None) -> int:
    """An imported server. It needn't be named if there is only one."""
    servers = await db.rows("select s.id, name from imports join servers s on s.id = server_id order by s.id")
    wanted = name_or_id and folded(name_or_id.strip())
    found = [row for row in servers if not wanted or wanted in (str(row["id"]), folded(row["name"]))]
    if not found:
        raise NotFound(f"No imported server is named {name_or_id!r}." if wanted else "No server has been imported.")
    if len(found) > 1:
        raise Conflict(f"Give the id of one of these: {', '.join(f'{id} ({name!r})' for id, name in found)}.")
    return int(found[0]["id"])


async def issue(db: DbConnection, server_id: int, origin: str, *, replace: bool) -> tuple[list[Listed], int]:
    """For the members who are unclaimed. Also returns how many of them were passed over, having a link that works."""
    async with db.transaction():
        rows = await db.rows(
            f"""select a.id, username, coalesce(display_name, '') as display_name, key,
                    exists(select from password_links where account_id = a.id and expires_at > now()) as has_link
                from members m join imported_accounts using (account_id) join accounts a on a.id = account_id
                where server_id = $1 and not suspended and (select {UNCLAIMED} from accounts where id = a.id)
                order by m.name_key""",
            server_id,
        )
        listed = [
            Listed(username, display_name, key, (await password_links.issue(db, id, origin)).url)
            for id, username, display_name, key, has_link in rows
            if replace or not has_link
        ]
    return listed, len(rows) - len(listed)
