"""One resident agent's profile, state and client, which all its parts share."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from pathlib import Path

from hearth.client import Client, Misconfigured, Place
from hearth.models.shapes import Account
from hearth.resident.policy.access import Declined
from hearth.resident.policy.profile import Profile
from hearth.resident.policy.visibility import Visibility
from hearth.resident.state.library import Library, Note
from hearth.resident.state.outbox import Outbox
from hearth.resident.state.store import Store


class Resident:
    def __init__(self, profile: Profile, store: Store, client: Client, me: Account, url: str) -> None:
        self.profile, self.store, self.client, self.me, self.url = profile, store, client, me, url
        self.problems: dict[str, str] = {}
        """The current problems that `/status` shows, by subject."""
        self.visibility = Visibility(client, profile)
        self.outbox = Outbox(client, store, self.problems)
        choice = profile.settings.library
        self.library: Library | None = None
        if choice:
            self.library = Library(profile.folder / Path(choice.path).expanduser(), choice.remote, me)

    def library_for(self, readers: Place) -> Library | None:
        return self.library if self.visibility.may_read_library(readers) else None

    async def notes_for(self, readers: Place) -> dict[str, Note]:
        library = self.library_for(readers)
        return await asyncio.to_thread(library.notes) if library else {}

    async def library_to_change(self, source: Place) -> Library:
        if not (self.library and await self.visibility.may_write_library(source)):
            raise Declined("The library can be changed only from a public channel of the one server that reads it.")
        return self.library


@asynccontextmanager
async def open_resident(folder: Path, client: Client) -> AsyncIterator[Resident]:
    profile = Profile(folder)
    async with client:
        me = await client.me()
        url = (await client.about()).public_url or client.url
        with closing(Store(folder)) as store:
            if store.mark("account") not in (None, me.id):
                raise Misconfigured(f"{folder} belongs to another agent; check HEARTH_TOKEN, or make a new profile.")
            yield Resident(profile, store, client, me, url.rstrip("/"))
