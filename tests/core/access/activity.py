"""Random activity of people and of agents, for the differential test."""

import json
import re
from collections import Counter
from contextlib import asynccontextmanager, nullcontext
from random import Random

from testbed.things import Route, read
from tests.harness.callers import feed
from tests.harness.world import PASSWORD

EMOJI = ["👍", "🎉"]
PERMISSIONS = ["manageChannels", "deleteMessages", "removeMembers", "banMembers"]
SENDING_ALLOWANCE = 5
WEIGHTS = {}


def act(weight):
    """Marks something that people do, and how many times a run does it."""

    def register(method):
        WEIGHTS[method.__name__] = weight
        return method

    return register


class People:
    """Three people, whose choices follow from the seed and from what they were told, and from nothing else."""

    def __init__(self, world, seed):
        self.world = world
        self.random = Random(seed)
        self.transcript = []
        self.succeeded = set()
        self.people, self.sockets = [], {}
        self.channels, self.conversations, self.messages, self.roles = [], [], [], []
        self._counted = Counter()

    async def arrive(self):
        for name in ("ana", "ben", "cyd"):
            await self._sign_up(name)
        self.owner = self.people[0]
        await self._found_server()

    def plan(self):
        """The acts' names, shuffled. Those that end the server come last."""
        names = [name for name, weight in WEIGHTS.items() for _ in range(weight)]
        self.random.shuffle(names)
        return [*names, "look_around", "delete_account", "look_around", "delete_server", "look_around"]

    async def do(self, name):
        self.doing = name
        self.someone, self.other = self.random.sample(self.people, 2)
        self.manager = self.owner if self.random.random() < 0.85 else self.someone
        self.member = self.random.choice([person for person in self.people if person is not self.owner])
        await getattr(self, name)()

    async def leave(self):
        """Returns all that they were told, with ids, times, usernames and invite codes normalised for comparison."""
        for person in self.people:
            self.transcript += await self.sockets[person].events()
        ids = {}
        lines = [json.dumps(entry, ensure_ascii=False) for entry in self.transcript]
        for pattern, replacement in [
            (r"\d{4}-\d\d-\d\dT[\d:.]+Z", "time"),
            (r"until \d{4}-\d\d-\d\d [\d:]+", "until time"),
            (r"_\d{5}\b", ""),
            (r'\{"code": "\w+"\}', "invite"),
            (r"\b\d{10,}\b", lambda id: ids.setdefault(id[0], f"#{len(ids)}")),
        ]:
            lines = [re.sub(pattern, replacement, line) for line in lines]
        return lines

    async def _ask(self, person, method, route, **body):
        """Note the answer, and return it if it is a success."""
        response = await person.request(method, route, json=body or None)
        answer = read(response.content) if response.content else True
        note = [person.name, method, response.status_code]
        self.transcript.append([self.doing, *note, response.headers.get("Hearth-Seq"), answer])
        if response.is_success:
            self.succeeded.add(self.doing)
            return answer
        return None

    async def _sign_up(self, name):
        person = await self.world.person(name)
        self.people.append(person)
        self.sockets[person] = await person.connect()

    async def _found_server(self):
        self.server = await self.owner.new_server(*self.people[1:])
        await self.owner.patch(self.server, allowAgents=True)
        await self.owner.put(self.server.general / "overrides" / "everyone", delete="allow")
        self.channels += [
            self.server.general,
            await self.owner.new_channel(self.server),
            await self.owner.new_private_channel(self.server, self.people[1]),
        ]
        self.roles.append(await self.owner.new_role(self.server, "Crew", "deleteMessages", holders=self.people[1:]))
        self.messages.append(await self.owner.send(self.server.general))
        self.conversations.append(await self.people[1].converse(self.people[2]))

    def _recent(self, things):
        return self.random.choice(things[-5:])

    def _parent(self):
        return self._recent([message for message in self.messages if message.channelId and not message.parentId])

    def _channel(self):
        return self.random.choice([self.server.general, *self.channels])

    def _words(self):
        return self.random.choice(["plain word", f"word for @{self.other.name}", "other"])

    async def _send(self, place, channel_id=None):
        # The sending limit depends on the clock, so everyone stays under it.
        if not any(channel.has(id=channel_id, canDelete=True) for channel in await self.someone.get("/channels")):
            self._counted[self.someone] += 1
            if self._counted[self.someone] > SENDING_ALLOWANCE:
                return
        if message := await self._ask(self.someone, "POST", feed(place), body=self._words()):
            self.messages.append(message)

    def _author(self, message):
        return next((person for person in self.people if person.id == message.author.id), self.someone)

    async def _toggle(self, person, route):
        await self._ask(person, self.random.choice(["PUT", "PUT", "DELETE"]), route)

    async def _rejoin(self, person):
        await self._ask(person, "POST", "/servers/join", code=self.server.code)

    @act(16)
    async def send(self):
        channel = self._channel()
        await self._send(channel, channel.id)

    @act(12)
    async def reply(self):
        parent = self._parent()
        await self._send(parent, parent.channelId)

    @act(3)
    async def send_direct(self):
        if conversation := await self._ask(self.someone, "POST", "/conversations", username=self.other.name):
            self.conversations.append(conversation)
            await self._send(conversation)

    @act(4)
    async def edit(self):
        message = self._recent(self.messages)
        await self._ask(self._author(message), "PATCH", message, body=self._words())

    @act(12)
    async def delete(self):
        message = self._recent(self.messages)
        await self._ask(self.random.choice([self._author(message), self.manager]), "DELETE", message)

    @act(10)
    async def react(self):
        await self._toggle(self.someone, self._recent(self.messages) / "reactions" / self.random.choice(EMOJI))

    @act(5)
    async def mark_read(self):
        mark = self.random.choice([None, 2**53 - 1, self._recent(self.messages).id])
        await self._ask(self.someone, "POST", self._channel() / "read", messageId=mark)

    @act(1)
    async def read_inbox(self):
        await self._ask(self.someone, "POST", "/notifications/read")

    @act(8)
    async def look_around(self):
        channel, message = self._channel(), self._recent(self.messages)
        for route in [
            "/servers",
            "/channels",
            "/conversations",
            "/notifications",
            "/threads",
            "/search?q=word",
            "/search/words?q=word",
            f"/search/words?q=from:{self.other.name}",
            *(self.server / part for part in ("members", "members?limit=2", "messages?limit=3", "bans")),
            *(self.server / part for part in ("members?search=name", "timeouts", "agents")),
            channel / "pins",
            message / "follow",
            *(channel / part for part in ("messages?limit=4", f"messages?after={message.id}&limit=2", "access")),
            message,
            message / "replies",
        ]:
            await self._ask(self.someone, "GET", route)
        await self._ask(self.manager, "GET", channel / "webhooks")
        for part in ("reports", "audit"):
            await self._ask(self.manager, "GET", self.server / part)

    @act(5)
    async def follow(self):
        await self._toggle(self.someone, self._parent() / "follow")

    @act(4)
    async def read_thread(self):
        await self._ask(self.someone, "POST", self._parent() / "read")

    @act(2)
    async def mute(self):
        await self._toggle(self.someone, self._channel() / "mute")

    @act(4)
    async def pin(self):
        await self._toggle(self.manager, self._recent(self.messages) / "pin")

    @act(5)
    async def report(self):
        await self._ask(self.someone, "POST", self._recent(self.messages) / "reports", reason="Rude")

    @act(3)
    async def dismiss(self):
        await self._ask(self.manager, "DELETE", self._recent(self.messages) / "reports")

    @act(2)
    async def press(self):
        """Among agents, it is on an agent's button. Alone, there is no such message."""
        answer = await self.someone.post(f"/messages/{self.hidden_message_id()}/actions/go", 404)
        self.transcript.append(answer)
        self.succeeded.add("press")

    def hidden_message_id(self):
        return 1

    @act(2)
    async def look_for_webhooks(self):
        """A fourth person, whose view isn't compared, shows agents. Among agents, she also runs a webhook meanwhile."""
        keeper = await self.world.person("dee")
        await keeper.join(self.server)
        role = await self.owner.new_role(self.server, "Keeper", "manageChannels", holders=[keeper])
        await self.owner.patch(self.server, allowAgents=True)
        await keeper.put(self.server / "view", showAgents=True)
        async with self.hidden_webhook(keeper) as id:
            await self.look_around()
            self.transcript.append(await self.owner.delete(f"/webhooks/{id}", 404))
            await self._ask(self.owner, "POST", self.server.general / "webhooks", name="Mine")
        await keeper.post(self.server / "leave")
        await self.owner.delete(self.server / "roles" / role)

    def hidden_webhook(self, keeper):
        return nullcontext(1)

    @act(1)
    async def set_display_name(self):
        await self._ask(self.someone, "PATCH", "/me", displayName="A name")

    @act(1)
    async def set_topic(self):
        await self._ask(self.manager, "PATCH", self._channel(), topic="A topic", category="A category")

    @act(1)
    async def time_out(self):
        route = self.server / "members" / self.member / "timeout"
        await self._ask(self.manager, "PUT", route, seconds=600, reason="Heated")
        await self._ask(self.member, "PUT", self._recent(self.messages) / "reactions" / EMOJI[0])
        await self._ask(self.owner, "DELETE", route)

    @act(2)
    async def type(self):
        """The owner watches, and notes every draft up to the one that she is waiting for."""
        watcher, general = await self.owner.connect(), self.server.general
        await watcher.watch(general)
        await self.meanwhile()
        await self.sockets[self.owner].write_draft(general, None)
        while not (draft := await watcher.draft()).has(text=None):
            self.transcript.append(draft)
        self.transcript.append(draft)
        self.succeeded.add("type")
        await watcher.close()

    async def meanwhile(self):
        """Agents put their drafts here."""

    @act(3)
    async def block(self):
        await self._toggle(self.someone, Route("/blocks") / self.other)

    @act(2)
    async def create_channel(self):
        name, private = f"room-{len(self.channels)}", self.random.random() < 0.3
        if channel := await self._ask(self.manager, "POST", self.server / "channels", name=name, private=private):
            self.channels.append(channel)

    @act(1)
    async def rename_channel(self):
        await self._ask(self.manager, "PATCH", self._recent(self.channels[1:]), name="renamed")

    @act(1)
    async def delete_channel(self):
        await self._ask(self.manager, "DELETE", self._recent(self.channels[1:]))

    @act(3)
    async def change_access(self):
        private = self._recent([channel for channel in self.channels if channel.private])
        await self._ask(self.manager, "POST", private / "members", username=self.someone.name)
        await self._ask(self.manager, "DELETE", private / "members" / self.other)
        await self._toggle(self.manager, private / "roles" / self._recent(self.roles))

    @act(2)
    async def override(self):
        route = self._recent(self.channels[1:]) / "overrides" / self.random.choice(["everyone", *self.roles])
        send, delete = self.random.choices(["allow", "deny", "default"], k=2)
        await self._ask(self.manager, "PUT", route, send=send, delete=delete)

    @act(2)
    async def create_role(self):
        body = {"name": f"Role {len(self.roles)}", "permissions": self.random.sample(PERMISSIONS, 2)}
        if role := await self._ask(self.manager, "POST", self.server / "roles", **body):
            self.roles.append(role)

    @act(3)
    async def grant_role(self):
        await self._toggle(self.manager, self.server / "members" / self.member / "roles" / self._recent(self.roles))

    @act(1)
    async def change_role(self):
        route = self.server / "roles" / self._recent(self.roles)
        await self._ask(self.manager, "PATCH", route, name="Changed", permissions=self.random.sample(PERMISSIONS, 2))

    @act(1)
    async def delete_role(self):
        await self._ask(self.manager, "DELETE", self.server / "roles" / self._recent(self.roles))

    @act(1)
    async def leave_and_return(self):
        await self._ask(self.member, "POST", self.server / "leave")
        await self._rejoin(self.member)

    @act(1)
    async def remove(self):
        await self._ask(self.manager, "DELETE", self.server / "members" / self.member)
        await self._rejoin(self.member)

    @act(1)
    async def ban(self):
        for method in ("PUT", "DELETE"):
            await self._ask(self.manager, method, self.server / "bans" / self.member)
            await self._rejoin(self.member)

    @act(1)
    async def ban_someone_who_left_and_delete_their_messages(self):
        await self._ask(self.member, "POST", self.server / "leave")
        await self._ask(self.manager, "PUT", self.server / "bans" / self.member, former=True, deleteSeconds=3600)
        await self._ask(self.owner, "DELETE", self.server / "bans" / self.member)
        await self._rejoin(self.member)

    @act(1)
    async def send_agents_away_and_let_them_back(self):
        for allowed in (False, True):
            await self._ask(self.manager, "PATCH", self.server, allowAgents=allowed)

    @act(1)
    async def rename_server(self):
        await self._ask(self.manager, "PATCH", self.server, name="Renamed")

    @act(1)
    async def replace_invite(self):
        if invite := await self._ask(self.manager, "POST", self.server / "invite"):
            self.server.code = invite.code

    @act(1)
    async def hand_over(self):
        if await self._ask(self.manager, "PATCH", self.server, ownerId=self.member.id):
            self.owner = self.member

    @act(1)
    async def change_password(self):
        await self._ask(self.someone, "PUT", "/me/password", currentPassword=PASSWORD, newPassword=PASSWORD)

    @act(0)
    async def delete_account(self):
        self.transcript += await self.sockets[self.member].events()
        await self._ask(self.owner, "POST", "/me/delete", password=PASSWORD)
        await self._ask(self.member, "POST", "/me/delete", password=PASSWORD)
        self.people.remove(self.member)

    @act(0)
    async def delete_server(self):
        await self._ask(self.owner, "DELETE", self.server)


class Agents:
    """Agents that join the people's server and meddle with whatever the people did last."""

    def __init__(self, people, seed):
        self.people = people
        self.random = Random(seed)
        self.agents, self.messages = [], []
        self.successes = Counter()

    async def arrive(self):
        self.agents = [await self.people.world.create_agent(person.name) for person in self.people.people]
        self.people.meanwhile = self.draft
        self.people.hidden_webhook = self.webhook
        self.people.hidden_message_id = lambda: self.messages[-1].id if self.messages else 1

    async def draft(self):
        """It returns once the draft has reached another agent, and so would have reached a person."""
        server, writer, watcher = self.people.server, await self.people.world.agent(), await self.people.world.agent()
        await writer.join(server)
        await watcher.join(server)
        watching = await (await watcher.connect()).watch(server.general)
        await (await writer.connect()).write_draft(server.general, "So far")
        self.successes["draft"] += (await watching.draft()).text == "So far"

    @asynccontextmanager
    async def webhook(self, keeper):
        webhook = await keeper.post(self.people.server.general / "webhooks", name="A name")
        words = " ".join(f"word for @{person.name}" for person in self.people.people)
        await self.people.world.visitor.post(webhook.url.partition("/api")[2], content=words * 40)
        yield webhook.id
        await keeper.delete(f"/webhooks/{webhook.id}")
        self.successes["webhook"] += 1

    async def meddle(self):
        choose, server = self.random.choice, self.people.server
        agent = choose(self.agents)
        await agent.request("POST", "/servers/join", json={"code": server.code})
        for _ in range(2):
            target, own = choose(self.people.messages[-4:] + self.messages[-1:]), choose(self.messages[-6:] or [None])
            author = own and next((agent for agent in self.agents if agent.id == own.author.id), agent)
            reaction, channel = target / "reactions" / choose(EMOJI), choose([server.general, *self.people.channels])
            name, actor, method, route = choose(
                [("send", agent, "POST", feed(channel)), ("react", agent, "PUT", reaction)] * 3
                + [("reply", agent, "POST", feed(target))] * 5
                + [("unreact", agent, "DELETE", reaction), ("read", agent, "POST", channel / "read")]
                + [
                    ("follow", agent, "PUT", target / "follow"),
                    ("report", agent, "POST", target / "reports"),
                    ("mute", agent, "PUT", channel / "mute"),
                    ("declare", agent, "PUT", "/me/commands"),
                    ("rename", agent, "PATCH", "/me"),
                    ("leave", agent, "POST", server / "leave"),
                    ("block", agent, "PUT", f"/blocks/{choose(self.agents).id}"),
                ]
                + ([("edit", author, "PATCH", own), ("delete", author, "DELETE", own)] if own else [])
                + ([("press", agent, "POST", own / "actions" / "go")] if own else [])
            )
            words = f"word for @{choose(self.people.people).name}"
            body = dict.fromkeys(["body", "reason", "displayName"], words) | {
                "actions": [{"id": "go", "label": "Go"}],
                "commands": [{"name": choose(["roll", "ask"])}],
            }
            response = await actor.request(method, route, json=body)
            self.successes[name] += response.is_success
            if response.status_code == 201:
                self.messages.append(read(response.content))
            elif response.status_code == 429:
                self.agents.append(await self.people.world.agent())
