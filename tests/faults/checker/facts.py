"""What the calls alone say was true at each time, and who could therefore see what."""

from collections import defaultdict

from tests.faults.checker.registers import MAYBE, NO, YES, Register
from tests.faults.history import Call

_UNSET = (
    "limit",
    "name",
    "body",
    "owner",
    "topic",
    "category",
    "display name",
    "buttons",
    "commands",
    "follows",
    "timeout",
)
_INITIAL = {"override": ("default", "default")} | dict.fromkeys(_UNSET)
_CREATED = {"server.added": "server", "channel.added": "channel", "role.created": "role"}


class Facts:
    def __init__(self, history, events):
        self.kinds = history.kinds
        self.private = set()
        self.servers, self.agent_only = set(), set()
        self.channels, self.roles = defaultdict(set), defaultdict(set)
        self.joiners, self.owners, self.reactors = defaultdict(set), defaultdict(set), defaultdict(set)
        self.targets, self.tokens = defaultdict(set), defaultdict(set)
        self.participants, self.threads = defaultdict(set), defaultdict(set)
        self.named = defaultdict(set)
        """The ids that events showed for each name. Names are unique, so this finds what an unanswered call made."""
        self.heard_until = {}
        """For a deleted account, the time up to which it had caught up."""
        self.calls = defaultdict(list)
        """By action: the calls that did, or may have, taken effect."""
        self._credentials = history.credentials
        self._registers = {}
        self._read_events(events)
        writes = [call for call in history.calls if call.succeeded or call.in_doubt]
        for call in writes:
            self.calls[call.action].append(call)
            self._note_creation(call)
        for call in writes:
            self._note(call)

    def values(self, key, span):
        register = self._registers.get(key)
        return register.values(*span) if register else [_INITIAL.get(key[0], False)]

    def holds(self, key, span, value=True):
        values = self.values(key, span)
        return NO if value not in values else YES if len(values) == 1 else MAYBE

    def write(self, key, call, *values):
        if key not in self._registers:
            self._registers[key] = Register(_INITIAL.get(key[0], False))
        self._registers[key].write(call, *values)

    def exists(self, id, span):
        return min(self.holds(("made", id), span), YES - self.holds(("gone", id), span))

    def stands(self, message, span):
        """Whether a message had been sent, and not yet deleted."""
        sent = YES if message.span[1] < span[0] else MAYBE if message.span[0] < span[1] else NO
        return sent and min(sent, YES - self.holds(("gone", message.id), span))

    def buttons(self, message, span):
        """The sets of buttons that a message may have had."""
        return [message.buttons if each is None else each for each in self.values(("buttons", message.id), span)]

    def is_timed_out(self, account, server, span):
        return YES - self.holds(("timeout", server, account), span, None)

    def is_member(self, account, server, span):
        member = self.holds(("member", server, account), span)
        return member and min(member, YES - self.holds(("gone", server), span))

    def has_role(self, account, role, span):
        return min(self.holds(("holds", role, account), span), YES - self.holds(("gone", role), span))

    def sees_agents(self, account, server, span):
        return YES if self.kinds[account] == "agent" else self.holds(("shows", server, account), span)

    def sees_channel(self, account, server, channel, span):
        sees = self.is_member(account, server, span)
        if sees and channel in self.private:
            ways = [self.holds(("owner", server), span, account), self.holds(("listed", channel, account), span)]
            for role in self.targets["open", channel]:
                if opened := self.holds(("open", channel, role), span):
                    ways.append(min(opened, self.has_role(account, role, span)))
            sees = min(sees, max(ways))
        return sees and min(sees, YES - self.holds(("gone", channel), span))

    def sees_message(self, account, message, span):
        if message.server is None:
            return YES if account in self.participants[message.conversation] else NO
        sees = self.sees_channel(account, message.server, message.channel, span)
        if sees and message.among_agents:
            return min(sees, max(YES - message.among_agents, self.sees_agents(account, message.server, span)))
        return sees

    def note_messages(self, messages):
        """Record what can only be known along with the messages: who replied, and what went with a ban."""
        by_author = defaultdict(list)
        for message in messages.values():
            by_author[message.server, message.author].append(message)
            if message.parent:
                sending = Call(message.author, 0, "send", {}, *message.span, status=201)
                self._follow(sending, message.parent, True)
        for ban in self.calls["ban"]:
            if ban.about.get("deleteSeconds"):
                self._sweep(ban, by_author[ban.about["server"], ban.about["other"]])

    def _sweep(self, ban, messages):
        """Only an owner surely may delete in every channel. The ban reaches back to before the run."""
        by_owner = self.holds(("owner", ban.about["server"]), ban.span, ban.account) == YES
        for message in messages:
            if by_owner and message.span[1] < ban.began:
                self.write(("gone", message.id), ban, True)
            elif message.span[0] < ban.latest:
                self.write(("gone", message.id), ban.as_unanswered(), True)

    def _follow(self, call, parent, on):
        self.threads[call.account].add(parent)
        self.write(("follows", parent, call.account), call, on)

    def _read_events(self, events):
        for stream in events.values():
            for event in stream:
                if made := event.get(_CREATED.get(event["type"])):
                    self.named[made["name"]].add(made["id"])

    def _note_creation(self, call):
        about = call.about
        if call.action == "converse" and call.succeeded:
            self.participants[call.answer["id"]] |= {call.account, call.answer["with"]["id"]}
        elif call.action == "fetch" and call.succeeded and about["view"].kind == "conversations":
            for conversation in call.answer:
                self.participants.setdefault(conversation["id"], {call.account, conversation["with"]["id"]})
        elif call.action == "change server" and "ownerId" in about:
            self.owners[about["server"]].add(about["ownerId"])
        elif call.action in ("create server", "create channel", "create role"):
            for id in self._made_by(call):
                self.write(("name", id), call, about["name"])
                self.write(("made", id), call, True)
                if call.action == "create server":
                    self._found_server(call, id)
                else:
                    (self.roles if call.action == "create role" else self.channels)[about["server"]].add(id)
                    self.private |= {id} if about.get("private") else set()

    def _made_by(self, call):
        return {call.answer["id"]} if call.succeeded else self.named[call.about["name"]]

    def _found_server(self, call, server):
        self.servers.add(server)
        self.joiners[server].add(call.account)
        self.owners[server].add(call.account)
        self.write(("member", server, call.account), call, True)
        self.write(("owner", server), call, call.account)
        if self.kinds[call.account] == "agent":
            self.agent_only.add(server)

    def _note(self, call):
        about, me, write = call.about, call.account, self.write
        server, channel, other, on = (about.get(name) for name in ("server", "channel", "other", "on"))
        match call.action:
            case "join":
                self.joiners[server].add(me)
                write(("member", server, me), call, True)
            case "remove":
                self._remove(call, server, other)
            case "ban":
                write(("banned", server, other), call, on)
                if on:
                    self._remove(call, server, other)
            case "create channel" if about["private"]:
                for id in self._made_by(call):
                    self._list(call, server, id, me)
            case "list" if on:
                self._list(call, server, channel, other)
            case "list":
                write(("listed", channel, other), call, False)
            case "open":
                self.targets["open", channel].add(about["role"])
                write(("open", channel, about["role"]), call, on)
            case "grant":
                write(("holds", about["role"], other), call, on)
            case "override":
                self.targets["override", channel].add(about["target"])
                write(("override", channel, about["target"]), call, (about["send"], about["delete"]))
            case "view":
                write(("shows", server, me), call, about["showAgents"])
            case "change server":
                self._change_server(call, server)
            case "rename":
                write(("name", about["id"]), call, about["name"])
            case "delete place":
                write(("gone", about["id"]), call, True)
            case "delete":
                write(("gone", about["message"]), call, True)
            case "edit":
                write(("body", about["message"]), call, about["body"])
                if "actions" in about:
                    write(("buttons", about["message"]), call, labels_in(about))
            case "pin":
                write(("pinned", about["message"]), call, on)
            case "follow":
                self._follow(call, about["message"], on)
            case "mute":
                write(("muted", channel, me), call, on)
            case "describe":
                write(("topic", channel), call, about["topic"])
                write(("category", channel), call, about["category"])
            case "display name":
                write(("display name", me), call, about["displayName"])
            case "declare":
                write(("commands", me), call, about["commands"][0]["name"])
            case "time out":  # Its value is its reason. A brief one may be over at any time.
                write(("timeout", server, other), call, *{about.get("reason"), *[None] * is_brief(call)})
            case "react":
                self.reactors[about["message"]].add((about["emoji"], me))
                write(("reacted", about["message"], about["emoji"], me), call, on)
            case "block":
                write(("blocks", me, other), call, on)
            case "revoke":
                write(("revoked", about["credential"]), call, True)
            case "sign up" if call.succeeded:
                write(("password", call.answer["id"]), call, about["password"])
            case "change password":
                write(("password", me), call, about["newPassword"])
                self._revoke_all(call, keeping=call.credential)
            case "suspend":
                write(("suspended", other), call, on)
            case "delete account":
                self._delete_account(call)
            case "limit":
                write(("limit", about["credential"]), call, _limit(about))
            case "create token" if call.succeeded:
                self.tokens[me].add(call.answer["id"])
                write(("limit", call.answer["id"]), call, _limit(about))

    def _revoke_all(self, call, keeping=None):
        """A call that got no answer may land late, and revoke a credential that was made after it."""
        for credential, (account, made) in self._credentials.items():
            if account == call.account and credential != keeping:
                if made < call.began:
                    self.write(("revoked", credential), call, True)
                elif call.in_doubt and made < call.latest:
                    self.write(("revoked", credential), call.as_unanswered(), True)

    def _delete_account(self, call):
        me = call.account
        self.heard_until[me] = call.about["caught_up"]
        self.write(("deleted", me), call, True)
        self.write(("password", me), call, None)
        self.write(("display name", me), call, None)
        self._revoke_all(call)
        for server in self.servers:
            self._remove(call, server, me)

    def _list(self, call, server, channel, account):
        """Record an addition to a private channel. An owner has access anyway, so may or may not be listed."""
        possible = [True, False] if account in self.owners[server] else [True]
        self.write(("listed", channel, account), call, *possible)

    def _remove(self, call, server, account):
        for key in [
            ("member", server, account),
            ("shows", server, account),
            *(("holds", role, account) for role in self.roles[server]),
            *(("listed", channel, account) for channel in self.channels[server] & self.private),
        ]:
            self.write(key, call, False)

    def _change_server(self, call, server):
        if "ownerId" in call.about:
            self.write(("owner", server), call, call.about["ownerId"])
            self.write(("timeout", server, call.about["ownerId"]), call, None)
            return
        self.write(("allows", server), call, call.about["allowAgents"])
        if not call.about["allowAgents"] and server not in self.agent_only:
            for account, kind in self.kinds.items():
                self.write(("member" if kind == "agent" else "shows", server, account), call, False)


def labels_in(fields):
    """The buttons of a message, or of a request."""
    return tuple(button["label"] for button in fields.get("actions", ()))


def is_brief(timeout):
    """Whether the timeout that a call imposes can run out within a run."""
    return timeout.about.get("seconds") == 1


def _limit(about):
    return about["serverIds"] and frozenset(about["serverIds"])
