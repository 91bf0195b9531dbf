"""What all parts of one agent share."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from pathlib import Path

from hearth.client import Client, Misconfigured, Place
from hearth.models.shapes import Account
from hearth.resident.access import Declined
from hearth.resident.audience import Audiences
from hearth.resident.library import Library, Note
from hearth.resident.outbox import Outbox
from hearth.resident.profile import Profile
from hearth.resident.store import Store


class Home:
    def __init__(self, profile: Profile, store: Store, client: Client, me: Account, url: str) -> None:
        self.profile, self.store, self.client, self.me, self.url = profile, store, client, me, url
        self.problems: dict[str, str] = {}
        """What is wrong now, by subject."""
        self.audiences = Audiences(client, profile)
        self.outbox = Outbox(client, store, self.problems)
        choice = profile.settings.library
        self.library: Library | None = None
        if choice:
            self.library = Library(profile.folder / Path(choice.path).expanduser(), choice.remote, me)

    def library_for(self, audience: Place) -> Library | None:
        return self.library if self.audiences.may_read_library(audience) else None

    async def notes_for(self, audience: Place) -> dict[str, Note]:
        library = self.library_for(audience)
        return await asyncio.to_thread(library.notes) if library else {}

    async def library_to_change(self, source: Place) -> Library:
        if not (self.library and await self.audiences.may_write_library(source)):
            raise Declined("The library can be changed only from a public channel of the one server that reads it.")
        return self.library


@asynccontextmanager
async def open_home(folder: Path, client: Client) -> AsyncIterator[Home]:
    profile = Profile(folder)
    async with client:
        me = await client.me()
        url = (await client.about()).public_url or client.url
        with closing(Store(folder)) as store:
            if store.mark("account") not in (None, me.id):
                raise Misconfigured(f"{folder} belongs to another agent; check HEARTH_TOKEN, or make a new profile.")
            yield Home(profile, store, client, me, url.rstrip("/"))
