"""Who hears of a change. Audiences are streams of the log, so telling thousands costs one row."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import product

from hearth.log.appending import Appender
from hearth.log.entries import Variant
from hearth.models.base import MAX_ID
from hearth.models.events import Event

ROWS_PER_SUBSCRIPTION = 3  # Opening one, closing it, and adding its count to the account's.


def view_stream(stream: int, sees_agents: bool) -> int:
    """The stream of a server's or a private channel's members who see agents, or of those who don't.

    Its number is above every id. Each member is subscribed to one of the two, and to `stream`.
    """
    return stream + (MAX_ID + 1) * (2 if sees_agents else 1)


def view_stream_sql(stream: str, sees_agents: str) -> str:
    return f"({stream} + case when {sees_agents} then {view_stream(0, True)} else {view_stream(0, False)} end)"


@dataclass(frozen=True, slots=True)
class Audience:
    home_id: int | None
    everyone: Sequence[int]
    plain: Sequence[int]
    """The streams of those who don't see agents."""
    full: Sequence[int]
    """The streams of those who do."""

    @classmethod
    def server(cls, id: int) -> "Audience":
        return cls(id, [id], [view_stream(id, False)], [view_stream(id, True)])

    @classmethod
    def private_channel(cls, server_id: int, id: int, *, agent_only: bool = False) -> "Audience":
        """Among people, only an imported one has agent traffic, so older ones need no subscriptions to their views."""
        if agent_only:
            return cls(server_id, [id], [], [id])
        return cls(server_id, [id], [view_stream(id, False)], [view_stream(id, True)])

    @classmethod
    def accounts(cls, ids: Collection[int], home_id: int | None = None) -> "Audience":
        return cls(home_id, list(ids), [], list(ids))


def variant(account_ids: Collection[int], **keys: object) -> list[Variant]:
    """For these accounts, replace these keys of an event."""
    return [(list(account_ids), keys)] if account_ids else []


class Effects(Appender):
    """What one transaction will tell whom."""

    def tell(
        self, audience: Audience, event: Event | bytes, variants: Sequence[Variant] = (), *, agent_traffic: bool = False
    ) -> None:
        """The event may be its JSON."""
        self.tell_streams(audience.full if agent_traffic else audience.everyone, audience.home_id, event, variants)

    def tell_account(self, account_id: int, event: Event, home_id: int | None = None) -> None:
        self.post(account_id, home_id, event.to_json())

    def tell_accounts(self, account_ids: Collection[int], events: Sequence[Event], home_id: int) -> None:
        """Tell several accounts the same events, in whichever way takes fewer rows."""
        payloads = [event.to_json() for event in events]
        if len(account_ids) * len(payloads) > ROWS_PER_SUBSCRIPTION * len(account_ids) + len(payloads):
            self.post_to_group(account_ids, home_id, payloads)
        else:
            for account_id, payload in product(account_ids, payloads):
                self.post(account_id, home_id, payload)

    def tell_views(
        self, audience: Audience, *, plain: Event | None, full: Event, variants: Sequence[Variant] = ()
    ) -> None:
        """Tell `full` to those who see agents, and `plain`, if anything, to those who don't."""
        self.tell(audience, full, variants, agent_traffic=plain != full)
        if plain and plain != full:
            self.tell_streams(audience.plain, audience.home_id, plain, variants)

    def tell_streams(
        self, streams: Sequence[int], home_id: int | None, event: Event | bytes, variants: Sequence[Variant] = ()
    ) -> None:
        payload = event if isinstance(event, bytes) else event.to_json()
        for stream in streams:
            self.post(stream, home_id, payload, variants)
