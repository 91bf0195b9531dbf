"""A page of a list: which messages it covers, the SQL that finds them, and its JSON."""

from collections.abc import Collection, Sequence
from typing import Annotated, NamedTuple, TypeAlias

from hearth.core.access import rules
from hearth.core.messages import building
from hearth.core.messages.building import Fields
from hearth.models.base import MAX_ID
from hearth.models.errors import Invalid
from hearth.models.requests import Paging
from hearth.models.shapes import Page

PageJson: TypeAlias = Annotated[bytes, Page]


class Window(NamedTuple):
    """The `limit` messages between two ids that are nearest to the first, or unless `forwards` to the second."""

    after: int
    before: int
    limit: int
    forwards: bool

    @classmethod
    def of(cls, paging: Paging) -> "Window":
        if paging.before is not None and paging.after is not None:
            raise Invalid("Page with either before or after, not both.")
        before = MAX_ID if paging.before is None else paging.before
        return cls(paging.after or 0, before, paging.limit, paging.after is not None)

    @property
    def bounds(self) -> tuple[int, int, int]:
        """The parameters $3 to $5. One message more than the limit tells whether there is another page."""
        return self.after, self.before, self.limit + 1

    def cut(self, nearest_first: Sequence[building.Stored], blocked: Collection[int]) -> tuple[list[Fields], bool]:
        """The page's messages, oldest first, and whether there are more."""
        blocked = set(blocked)
        messages = [building.fields_of(stored, blocked) for stored in nearest_first[: self.limit]]
        return messages if self.forwards else messages[::-1], len(nearest_first) > self.limit


def messages_sql(account: str, sees_agents: str, forwards: bool) -> str:
    """SQL for an array of the messages of list $2, within a window's `bounds`."""
    direction = "asc" if forwards else "desc"
    # Each kind of traffic is its own range of the index, so hidden messages are never stepped over.
    return f"""array(
        select {building.stored(account, sees_agents)} from (
            select m.* from unnest({rules.traffic_seen(sees_agents)}) traffic, lateral (
                select * from messages where list_id = $2 and agent_traffic = traffic and id > $3 and id < $4
                order by id {direction} limit $5
            ) m
            order by id {direction} limit $5
        ) m {building.AUTHOR}
        order by m.id {direction}
    )"""


def encode(messages: object, has_more: bool, first_unread_id: int | None) -> PageJson:
    return building.encode({"messages": messages, "hasMore": has_more, "firstUnreadId": first_unread_id})
