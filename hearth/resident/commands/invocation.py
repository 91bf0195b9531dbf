"""Who gives a command, and where."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from hearth.client import Place
from hearth.models.shapes import Account
from hearth.resident.policy.access import Declined
from hearth.resident.resident import Resident

if TYPE_CHECKING:
    from hearth.resident.tasks import Tasks


@dataclass
class Invocation:
    resident: Resident
    account: Account
    place: Place
    """Where the answer goes."""
    message_id: int | None = None
    live: "Tasks | None" = None
    """None on the command line, because the tasks run in another process."""

    @property
    def tasks(self) -> "Tasks":
        if self.live is None:
            raise Declined("That command works only in chat.")
        return self.live
