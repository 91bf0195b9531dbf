"""Sends messages in rooms, and checks every delivery."""

import asyncio
import re
from collections.abc import Callable, Sequence
from itertools import count
from time import perf_counter
from typing import Literal
from zlib import crc32

from bench.clients import Http, Socket, connect, mark
from bench.contenders import Contender
from testbed import text
from testbed.seeding import Room, User

Way = Literal["socket", "http"]

SETTLE_SECONDS = 60

_STATUSES = re.compile(rb'"status":(\d+)').findall
_NUMBERS = re.compile(rb"\d+").findall
_numbers = count()


class Sender:
    """Sends one message at a time, and starts them at least `apart` seconds apart."""

    def __init__(self, talk: "Talk", room: Room, socket: Socket, way: Way, apart: float = 0) -> None:
        self._apart, self._free_at = apart, 0.0
        self._talk, self._room, self._socket, self._way = talk, room, socket, way
        self._http = Http(talk.server)
        self._edited_id: int | None = None
        self._mark = b""
        self._awaited = 0
        self._done: asyncio.Future[None] | None = None
        talk.watch(socket, self._heard)

    async def start_editing(self) -> None:
        """From now on, each text that it sends is an edit of one message."""
        self._edited_id = await self._talk.post(self._room, self._socket)

    async def send(self) -> None:
        """Returns once the message has been acknowledged and has come back."""
        if (early := self._free_at - perf_counter()) > 0:
            await asyncio.sleep(early)
        self._free_at = perf_counter() + self._apart
        talk, room, user = self._talk, self._room, self._socket.user
        number = next(_numbers)
        body = f"{talk.bodies[number % len(talk.bodies)]} {mark(number)}"
        self._mark, self._awaited = mark(number).encode(), 2 if self._way == "socket" else 1
        self._done = asyncio.get_running_loop().create_future()
        talk.sent[room.id][self._mark] = user, perf_counter()
        if self._edited_id:
            self._socket.send(talk.server.change_frame("edit", room, self._edited_id, body))
        elif self._way == "socket":
            self._socket.send(talk.server.send_frame(room, body, number))
        else:
            request = talk.server.send_request(body)
            await self._http.request(user, "POST", f"/channels/{room.general}/messages", request)
        await self._done

    def _heard(self, marks: list[bytes], data: bytes) -> None:
        if self._done is None or self._done.done():
            return
        statuses = _STATUSES(data)
        if refused := {status for status in statuses if not status.startswith(b"2")}:
            self._done.set_exception(RuntimeError(f"A send was refused with {refused}."))
            return
        self._awaited -= len(statuses) + (self._mark in marks)
        if not self._awaited:
            self._done.set_result(None)


class Talk:
    """Everyone in some rooms, connected."""

    def __init__(self, server: Contender, rooms: Sequence[Room], sockets: list[Socket]) -> None:
        self.server = server
        self.rooms = rooms
        self.sockets = {socket.user: socket for socket in sockets}
        self.bodies = text.bodies(10_000, seed=1)
        self.sent: dict[int, dict[bytes, tuple[User, float]]] = {room.id: {} for room in rooms}
        self.blocked: dict[User, User] = {}
        """The account that each user has blocked. Its messages reach that user without their text."""
        self._order: dict[int, list[bytes]] = {room.id: [] for room in rooms}
        for room in rooms:
            self.watch(self.sockets[room.members[0]], lambda marks, _, seen=self._order[room.id]: seen.extend(marks))

    @classmethod
    async def open(cls, server: Contender, rooms: Sequence[Room]) -> "Talk":
        return cls(server, rooms, await connect(server, [user for room in rooms for user in room.members]))

    def watch(self, socket: Socket, heard: Callable[..., object]) -> None:
        earlier = socket.watch
        socket.watch = (lambda *read: (earlier(*read), heard(*read))) if earlier else heard

    def senders(self, number: int, way: Way) -> list[Sender]:
        """The senders are spread over the rooms. All are moderators, so the sending limit doesn't apply."""
        rooms = self.rooms
        picks = [(rooms[n % len(rooms)], n // len(rooms)) for n in range(number)]
        return [Sender(self, room, self.sockets[room.moderators[turn]], way) for room, turn in picks]

    async def post(self, room: Room, socket: Socket) -> int:
        """Send a message that isn't checked, and return its id."""
        answer = await socket.request(self.server.send_frame(room, "Hello.", 0), self.server.sent)
        return int(_NUMBERS(answer)[0])

    @property
    def deliveries(self) -> int:
        return sum(socket.count for socket in self.sockets.values())

    @property
    def messages(self) -> int:
        return sum(map(len, self._order.values()))

    def time_deliveries(self) -> list[float]:
        """Returns a list that fills with the seconds from each send to each of its deliveries."""
        delays: list[float] = []
        for room in self.rooms:

            def heard(marks: list[bytes], _: bytes, sent: dict[bytes, tuple[User, float]] = self.sent[room.id]) -> None:
                now = perf_counter()
                delays.extend([now - sent[each][1] for each in marks])

            for user in room.members:
                self.watch(self.sockets[user], heard)
        return delays

    async def check(self) -> None:
        """Every message sent reached everyone in its room, once, in one order, which kept each sender's own."""
        deadline = perf_counter() + SETTLE_SECONDS
        while (fault := self._fault()) and perf_counter() < deadline:  # noqa: ASYNC110
            await asyncio.sleep(0.25)
        if fault:
            raise SystemExit(f"{self.server.name} failed the check: {fault}.")

    def _fault(self) -> str | None:
        for room in self.rooms:
            sent, order = self.sent[room.id], self._order[room.id]
            if sorted(order) != list(sent):
                return f"{len(sent)} messages were sent, and {len(order)} arrived"
            if sorted(order, key=lambda each: sent[each][0].id) != sorted(sent, key=lambda each: sent[each][0].id):
                return "a sender's messages arrived out of order"
            expected = {
                blocked: crc32(b"".join(each for each in order if sent[each][0] != blocked))
                for blocked in {None, *self.blocked.values()}
            }
            for user in room.members:
                if self.sockets[user].checksum != expected[self.blocked.get(user)]:
                    return f"{user.name} did not get what the rest of the room got"
        return None
