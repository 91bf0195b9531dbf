"""The audit log. An entry is matched to its call by its actor, its action, and a reason or name that is unique."""

from collections import Counter, defaultdict
from typing import NamedTuple

from tests.faults.checker.reader import Reader
from tests.faults.checker.registers import NO, YES
from tests.faults.history import Call

RECORDED = "an acknowledged action has one audit entry, and a refused one none"
DISCREET = "the audit log shows no hidden channel or agent"

# These change nothing if they are repeated, and then have no entry. Each pair is for `on` false, and true.
_REPEATABLE = {
    "grant": ("role.taken", "role.given"),
    "list": ("channel.access_taken", "channel.access_given"),
    "open": ("channel.access_taken", "channel.access_given"),
    "ban": ("member.unbanned", None),
    "time out": ("member.timeout_lifted", None),
}


class _Deed(NamedTuple):
    """An entry that a call may have made."""

    call: Call
    server: int
    action: str
    mark: str | int | None
    """What `_mark_of` gives for the entry."""
    is_sure: bool = True
    """Whether the call must have made it, if it succeeded."""
    channel: int | None = None
    among_agents: int = NO

    @property
    def key(self):
        return self.call.account, self.action, self.mark


def _mark_of(entry):
    created = {"channel.created": entry["channelName"], "role.created": entry["roleName"]}.get(entry["action"])
    named = created or entry["changes"].get("name") or entry["changes"].get("topic")
    return entry["reason"] or named or (entry["account"] and entry["account"]["id"])


def check(messages, facts, verdict):
    _Log(messages, facts, verdict).check_fetches()


class _Log(Reader):
    def __init__(self, messages, facts, verdict):
        super().__init__(messages, facts, verdict)
        self.deeds = defaultdict(lambda: defaultdict(list))
        """By server, and then by key."""
        for calls in list(facts.calls.values()):
            for deed in (deed for call in calls for deed in self._deeds_of(call)):
                self.deeds[deed.server][deed.key].append(deed)
        self.channel_named = {call.about["name"]: call.about["id"] for call in facts.calls["rename"]}
        self.channel_named |= {name: id for name, ids in facts.named.items() for id in ids}
        self.reading = {}
        """By reader and server: when the first page was asked for, and the keys of the entries since."""

    def _deeds_of(self, call):
        about = call.about
        server, other, reason, id = (about.get(name) for name in ("server", "other", "reason", "id"))

        def deed(action, mark=None, **details):
            return _Deed(call, server, action, mark, **details)

        if call.action in _REPEATABLE and (action := _REPEATABLE[call.action][about["on"]]):
            yield deed(action, other, is_sure=False)
            return
        match call.action:
            case "remove" if reason:  # Leaving has none.
                yield deed("member.removed", reason)
            case "ban":
                yield deed("member.banned", reason, is_sure=self._is_new(call))
                if about["deleteSeconds"]:
                    yield deed("member.messages_deleted", reason)
            case "time out":
                yield deed("member.timed_out", reason)
            case "delete" if (message := self.messages.get(about["message"])) and message.author != call.account:
                where = {"channel": message.channel, "among_agents": message.among_agents}
                yield deed("message.deleted", reason, **where)._replace(server=message.server)
            case "create role":
                yield deed("role.created", about["name"])
            case "create channel":
                yield deed("channel.created", about["name"], channel=call.answer["id"] if call.succeeded else None)
            case "describe":
                yield deed("channel.updated", about["topic"], channel=about["channel"])
            case "override":
                yield deed("channel.override_set", is_sure=False)
            case "rename":
                yield deed(f"{self._kind_of(id, server)}.updated", about["name"], channel=id)
            case "delete place" if server:
                yield deed(f"{self._kind_of(id, server)}.deleted", channel=id)
            case "replace invite":
                yield deed("invite.replaced")
            case "change server":
                heir = about.get("ownerId")
                yield deed("server.handed_over" if heir else "server.updated", heir, is_sure=False)

    def _kind_of(self, id, server):
        return "server" if id == server else "role" if id in self.facts.roles[server] else "channel"

    def _is_new(self, ban):
        """Whether the account surely wasn't banned already."""
        pair, just_before = (ban.about["server"], ban.about["other"]), ban.began - 1e-9
        rivals = [
            each
            for each in self.facts.calls["ban"]
            if (each.about["server"], each.about["other"]) == pair
            if each is not ban and just_before <= each.began <= ban.ended
        ]
        return not rivals and self.facts.holds(("banned", *pair), (just_before, just_before)) == NO

    def read_audit(self, page):
        if not self.call.about["before"]:
            self.reading[self.me, self.view.id] = self.call.began, Counter()
        began, shown = self.reading[self.me, self.view.id]
        deeds = self.deeds[self.view.id]
        for entry in page["entries"]:
            shown[key := (entry["actor"]["id"], entry["action"], _mark_of(entry))] += 1
            possible = sum(deed.call.most_times for deed in deeds[key] if deed.call.began < self.call.ended)
            self.verdict.require(RECORDED, shown[key] <= possible, self.me, possible, entry)
            self.agree(self._may_show(entry, deeds[key]), True, entry, promise=DISCREET)
        if not page["hasMore"]:
            span = (began, self.call.ended)
            for key, alike in deeds.items():
                if sure := [deed for deed in alike if self._must_show(deed, span)]:
                    self.verdict.require(RECORDED, shown[key] >= len(sure), self.me, shown[key], sure)

    def _may_show(self, entry, deeds):
        kinds = {account["kind"] for account in (entry["actor"], entry["account"]) if account}
        among_agents = YES if "agent" in kinds else min((deed.among_agents for deed in deeds), default=NO)
        return self._sees(self.channel_named.get(entry["channelName"]), among_agents, self.span)

    def _must_show(self, deed, span):
        is_done = deed.is_sure and deed.call.succeeded and deed.call.ended < span[0]
        return is_done and self._sees(deed.channel, deed.among_agents, span) == YES

    def _sees(self, channel, among_agents, span):
        """A private channel that has been deleted stays in sight of the owner alone."""
        facts, server = self.facts, self.view.id
        sees = max(YES - among_agents, facts.sees_agents(self.me, server, span))
        if channel not in facts.private:
            return sees
        owns = facts.holds(("owner", server), span, self.me)
        return min(sees, max(owns, facts.sees_channel(self.me, server, channel, span)))
