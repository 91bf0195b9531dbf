"""Timeouts, bans and reports."""

from collections import Counter, defaultdict

import orjson

from tests.faults.checker.reader import KEPT, Reader
from tests.faults.checker.registers import NO, YES

TIMED_OUT = "a timeout stops every send, edit and reaction inside it, and none outside"
BANNED = "a ban keeps its account out"
REPORTS = "the queue holds the open reports, and no others"
ANONYMOUS = "a report doesn't name its reporter"


def check(history, messages, facts, verdict):
    for call in history.calls:
        if server := _server_written_to(call, messages):
            timed_out = facts.is_timed_out(call.account, server, call.span)
            # A send that is answered with 200 repeats an earlier one.
            if call.status == 201 or (call.succeeded and call.action != "send"):
                verdict.require(TIMED_OUT, timed_out != YES, call)
            elif call.code == "timed_out":
                verdict.require(TIMED_OUT, timed_out != NO, call)
        elif call.action == "join" and (call.succeeded or call.code == "banned"):
            banned = facts.holds(("banned", call.about["server"], call.account), call.span)
            verdict.require(BANNED, banned != (YES if call.succeeded else NO), call)
    _Lists(messages, facts, verdict).check_fetches()


def _server_written_to(call, messages):
    """For the calls that a timeout stops."""
    if call.action == "send":
        return call.about["server"]
    if call.action in ("edit", "press") or (call.action == "react" and call.about["on"]):
        return (message := messages.get(call.about["message"])) and message.server
    return None


class _Lists(Reader):
    def __init__(self, messages, facts, verdict):
        super().__init__(messages, facts, verdict)
        self.bans = {call.about["reason"]: call for call in facts.calls["ban"] if call.about["on"]}
        self.reports = {
            call.about["reason"]: call for call in facts.calls["report"] if call.about["message"] in messages
        }
        self._note_reports()

    def _note_reports(self):
        """An account's second report of a message may or may not replace its first."""
        facts, of_message = self.facts, defaultdict(list)
        made = Counter((call.account, call.about["message"]) for call in self.reports.values())
        for reason, call in self.reports.items():
            is_only = made[call.account, call.about["message"]] == 1
            facts.write(("open report", reason), call if is_only else call.as_unanswered(), True)
            of_message[call.about["message"]].append(call)
        for dismissal in facts.calls["dismiss"]:
            for report in of_message[dismissal.about["message"]]:
                is_seen = self._sees_reporter(dismissal.account, report, dismissal.span) == YES
                key = ("open report", report.about["reason"])
                facts.write(key, dismissal if is_seen else dismissal.as_unanswered(), False)

    def _sees_reporter(self, account, report, span):
        """An agent's report is agent traffic."""
        server = self.messages[report.about["message"]].server
        return self.facts.sees_agents(account, server, span) if self.facts.kinds[report.account] == "agent" else YES

    def read_bans(self, bans):
        for shown in bans:
            self.check_account(shown)
            ban = self.bans.get(shown.get("reason"))
            right = ban and (ban.about["server"], ban.about["other"]) == (self.view.id, shown["id"])
            self.verdict.require(KEPT, right, self.view, shown)

    def read_timeouts(self, timeouts):
        reasons = {timeout["account"]["id"]: timeout["reason"] for timeout in timeouts}
        for account in {*reasons, *self.facts.joiners[self.view.id]}:
            self.agree_on(reasons.get(account), "timeout", self.view.id, account)

    def read_reports(self, page):
        for shown in page["reports"]:
            self.check_message(shown["message"])
            report = self.reports.get(shown["reason"])
            right = report and report.about["message"] == shown["message"]["id"] and self._is_queued(report) != NO
            self.verdict.require(REPORTS, right, self.me, self.span, shown)
            if report:
                self.verdict.require(ANONYMOUS, b"%d" % report.account not in orjson.dumps(shown), shown)
        # Only an owner surely may delete in every channel.
        if not page["hasMore"] and self.facts.holds(("owner", self.view.id), self.span, self.me) == YES:
            for reason in self.reports.keys() - {shown["reason"] for shown in page["reports"]}:
                self.agree(self._is_queued(self.reports[reason]), False, self.reports[reason], promise=REPORTS)

    def _is_queued(self, report):
        facts, span, message = self.facts, self.span, self.messages[report.about["message"]]
        if message.server != self.view.id:
            return NO
        return min(
            facts.holds(("open report", report.about["reason"]), span),
            facts.stands(message, span),
            facts.sees_message(self.me, message, span),
            self._sees_reporter(self.me, report, span),
        )
