"""GitHub's events, each as a headline, a few lines of detail and an address."""

import re
from collections.abc import Callable
from functools import partial

from hearth.markup.parts import Json, items, lines, record, string

MAX_COMMITS = 5
MAX_LINE = 256
MAX_EXCERPT = 500

_MAX_READ = 8000  # Of a description. Templates put long comments before the first words.
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_BLANK_LINES = re.compile(r"\n\s*\n")
_VERBS = {"opened": "opened", "reopened": "reopened", "closed": "closed", "ready_for_review": "asked for a review of"}
_REVIEWS = {"approved": "approved", "changes_requested": "requested changes to"}
_CONCLUSIONS = {"success": "succeeded", "failure": "failed", "timed_out": "timed out", "cancelled": "was cancelled"}

Lines = list[str] | None


def message(event: str, payload: Json) -> str | None:
    """None for an event or action that is not shown. Empty for a payload that lacks what its event is about."""
    if event not in _EVENTS:
        return None
    subject, describe = _EVENTS[event]
    if not payload.get(subject):
        return ""
    if (found := describe(payload)) is None:
        return None
    repository = _line(payload, "repository.full_name")
    return (f"[{repository}] " if repository else "") + lines(found)


def _value(payload: object, path: str) -> str:
    for key in path.split("."):
        payload = record(payload).get(key)
    return string(payload)


def _shortened(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1].rstrip() + "…"


def _line(payload: object, path: str) -> str:
    return _shortened(_value(payload, path).strip().partition("\n")[0], MAX_LINE)


def _excerpt(payload: Json, path: str) -> str:
    text = _BLANK_LINES.sub("\n", _COMMENT.sub("", _value(payload, path)[:_MAX_READ])).strip()
    text = _shortened(text, MAX_EXCERPT)
    return text + "\n```" if text.count("```") % 2 else text


def _who(payload: Json) -> str:
    return _line(payload, "sender.login") or _line(payload, "pusher.name") or "Someone"


def _topic(payload: Json) -> str:
    """The issue, pull request or commit that an event is about."""
    key = "issue" if payload.get("issue") else "pull_request"
    if not (topic := record(payload.get(key))):
        return f"commit {_line(payload, 'comment.commit_id')[:7]}"
    kind = "pull request" if key == "pull_request" or topic.get("pull_request") else "issue"
    return f"{kind} #{_line(topic, 'number')}: {_line(topic, 'title')}"


def _push(payload: Json) -> Lines:
    who, ref, commits = _who(payload), _line(payload, "ref"), items(payload.get("commits"))
    kind, name = "tag" if ref.startswith("refs/tags/") else "branch", ref.split("/", 2)[-1]
    if payload.get("deleted"):
        return [f"{who} deleted {kind} {name}"]
    verb = "force-pushed" if payload.get("forced") else "pushed"
    if commits:
        headline = f"{who} {verb} {len(commits)} commit{'s' * (len(commits) > 1)} to {name}"
    else:
        headline = f"{who} {'created' if payload.get('created') else verb} {kind} {name}"
    listed = [f"{_line(commit, 'id')[:7]} {_line(commit, 'message')}" for commit in commits[:MAX_COMMITS]]
    more = f"and {len(commits) - MAX_COMMITS} more" if len(commits) > MAX_COMMITS else ""
    return [headline, *listed, more, _value(payload, "compare")]


def _change_of_state(key: str, payload: Json) -> Lines:
    if (verb := _VERBS.get(_line(payload, "action"))) is None:
        return None
    if verb == "closed" and record(payload[key]).get("merged"):
        verb = "merged"
    description = _excerpt(payload, f"{key}.body") if verb == "opened" else ""
    return [f"{_who(payload)} {verb} {_topic(payload)}", description, _value(payload, f"{key}.html_url")]


def _remark(payload: Json, verb: str, key: str) -> list[str]:
    headline = f"{_who(payload)} {verb} {_topic(payload)}"
    return [headline, _excerpt(payload, f"{key}.body"), _value(payload, f"{key}.html_url")]


def _comment(payload: Json) -> Lines:
    return _remark(payload, "commented on", "comment") if payload.get("action") == "created" else None


def _review(payload: Json) -> Lines:
    """Each comment on a line also comes with an empty review, which is not shown."""
    verb = _REVIEWS.get(_line(payload, "review.state").lower())
    if payload.get("action") != "submitted" or not (verb or _value(payload, "review.body")):
        return None
    return _remark(payload, verb or "reviewed", "review")


def _release(payload: Json) -> Lines:
    """One release also comes as `created`, and as `released` or `prereleased`."""
    if payload.get("action") != "published":
        return None
    tag, name = _line(payload, "release.tag_name"), _line(payload, "release.name")
    kind = "pre-release" if record(payload["release"]).get("prerelease") else "release"
    headline = f"{_who(payload)} published {kind} {tag}" + (f": {name}" if name not in ("", tag) else "")
    return [headline, _excerpt(payload, "release.body"), _value(payload, "release.html_url")]


def _workflow_run(payload: Json) -> Lines:
    run = payload["workflow_run"]
    conclusion = _line(run, "conclusion")
    if payload.get("action") != "completed" or conclusion == "skipped":
        return None
    name, branch = _line(run, "name") or _line(payload, "workflow.name"), _line(run, "head_branch")
    result = _CONCLUSIONS.get(conclusion) or f"ended ({conclusion.replace('_', ' ') or 'no result'})"
    headline = f"Workflow {name} {result}" + (f" on {branch}" if branch else "")
    return [headline, _line(run, "display_title") or _line(run, "head_commit.message"), _value(run, "html_url")]


# For each event: the key that its payload must have, and what describes it.
_EVENTS: dict[str, tuple[str, Callable[[Json], Lines]]] = {
    "push": ("ref", _push),
    "issues": ("issue", partial(_change_of_state, "issue")),
    "pull_request": ("pull_request", partial(_change_of_state, "pull_request")),
    "issue_comment": ("comment", _comment),
    "commit_comment": ("comment", _comment),
    "pull_request_review_comment": ("comment", _comment),
    "pull_request_review": ("review", _review),
    "release": ("release", _release),
    "workflow_run": ("workflow_run", _workflow_run),
}
