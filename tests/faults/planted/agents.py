"""Faults in presses, commands and drafts. They change what happened on the tour."""

from tests.faults.checker import agents, drafts, reader
from tests.faults.planted.tamperer import breaks


@breaks(agents.PRESSED)
def a_press_is_lost(t):
    for account, seq, _ in t.events("action.pressed"):
        t.rewrite(account, seq, {"type": "notifications.read"})


@breaks(agents.PRESSED)
def a_refused_press_arrives(t):
    for call in t.history.calls:
        if call.action == "press":
            call.status = 404


@breaks(agents.AUTHOR_ALONE)
def someone_else_hears_of_a_press(t):
    t.rewrite(t.author, t.seq - 1, t.events("action.pressed")[0][2])


@breaks(reader.KEPT)
def commands_are_lost(t):
    t.revise(t.fetches("agents")[0], lambda listed: [agent.update(commands=[]) for agent in listed])


def _first_draft(t, kind):
    heard = [(time, each, draft) for each in t.history.connections for time, draft in each.drafts]
    return min((found for found in heard if found[2]["author"]["kind"] == kind), key=lambda found: found[0])[1:]


@breaks(drafts.AS_WRITTEN)
def a_persons_text_shows(t):
    _, draft = _first_draft(t, "human")
    draft["text"] = next(call.about["text"] for call in t.history.drafts if call.account == draft["author"]["id"])


@breaks(drafts.WATCHED)
def a_draft_comes_unwatched(t):
    for call in t.history.calls:
        if call.action == "watch":
            call.about["ids"] = []


@breaks(drafts.ALLOWED)
def an_agents_draft_reaches_someone_who_hides_agents(t):
    t.first("view").about["showAgents"] = False


@breaks(drafts.ALLOWED)
def a_blocker_sees_the_blocked_typing(t):
    connection, draft = _first_draft(t, "human")
    t.pretend("block", other=draft["author"]["id"], on=True).account = connection.account
