"""Presses of buttons, and the list of agents with their commands."""

from collections import Counter, defaultdict

from tests.faults.checker.reader import Reader
from tests.faults.checker.registers import NO

PRESSED = "an acknowledged press reaches the author once, and a refused one never"
AUTHOR_ALONE = "only a message's author hears of a press"


def check(events, messages, facts, verdict):
    _check_presses(events, messages, facts, verdict)
    _Agents(messages, facts, verdict).check_fetches()


def _check_presses(events, messages, facts, verdict):
    heard, presses = Counter(), defaultdict(list)
    for account, stream in events.items():
        for event in stream:
            if event["type"] == "action.pressed":
                message = messages.get(event["messageId"])
                verdict.require(AUTHOR_ALONE, message and message.author == account, account, event)
                heard[event["account"]["id"], event["messageId"]] += 1
    for call in facts.calls["press"]:
        presses[call.account, call.about["message"]].append(call)
    for presser, id in heard.keys() | presses.keys():
        calls, message, due = presses[presser, id], messages.get(id), 0
        for call in (call for call in calls if call.succeeded):
            verdict.require(PRESSED, message and any(facts.buttons(message, call.span)), "had no button", call)
            due += bool(message) and facts.holds(("blocks", message.author, presser), call.span) == NO
        right = due <= heard[presser, id] <= sum(call.most_times for call in calls)
        verdict.require(PRESSED, right, heard[presser, id], calls)


class _Agents(Reader):
    def read_agents(self, agents):
        facts, server = self.facts, self.view.id

        def listed(id):
            return min(facts.sees_agents(self.me, server, self.span), facts.is_member(id, server, self.span))

        joined = [id for id in facts.joiners[server] if facts.kinds[id] == "agent"]
        self.agree_on_set({agent["account"]["id"] for agent in agents}, joined, listed)
        for agent in agents:
            name = next((command["name"] for command in agent["commands"]), None)
            self.agree_on(name, "commands", agent["account"]["id"])
