import pytest

from hearth.markup import github

COMMON = {"repository": {"full_name": "lab/kiln"}, "sender": {"login": "ana"}}
TOPIC = {"number": 7, "title": "Too hot", "body": "<!-- Say why. -->\r\n\r\nIt melts.\r\n\r\nTwice.", "html_url": "URL"}
COMMENT = {"body": "Agreed", "html_url": "URL", "commit_id": "abcdef0123"}
COMMITS = [{"id": f"{n}" * 40, "message": f"Step {n}\n\nWhy."} for n in range(7)]
RUN = {"name": "CI", "conclusion": "failure", "head_branch": "main", "display_title": "Cool it", "html_url": "URL"}


@pytest.mark.parametrize(
    ("event", "payload", "text"),
    [
        (
            "push",
            {"ref": "refs/heads/fix/heat", "commits": COMMITS, "forced": True, "compare": "URL"},
            "ana force-pushed 7 commits to fix/heat\n"
            + "".join(f"{str(n) * 7} Step {n}\n" for n in range(5))
            + "and 2 more\nURL",
        ),
        ("push", {"ref": "refs/tags/v1", "created": True, "commits": []}, "ana created tag v1"),
        ("push", {"ref": "refs/heads/old", "deleted": True, "compare": "URL"}, "ana deleted branch old"),
        ("issues", {"action": "opened", "issue": TOPIC}, "ana opened issue #7: Too hot\nIt melts.\nTwice.\nURL"),
        (
            "pull_request",
            {"action": "closed", "pull_request": TOPIC | {"merged": True}},
            "ana merged pull request #7: Too hot\nURL",
        ),
        (
            "issue_comment",
            {"action": "created", "issue": TOPIC | {"pull_request": {"url": "API"}}, "comment": COMMENT},
            "ana commented on pull request #7: Too hot\nAgreed\nURL",
        ),
        ("commit_comment", {"action": "created", "comment": COMMENT}, "ana commented on commit abcdef0\nAgreed\nURL"),
        (
            "pull_request_review",
            {"action": "submitted", "pull_request": TOPIC, "review": {"state": "approved", "body": None}},
            "ana approved pull request #7: Too hot",
        ),
        (
            "release",
            {"action": "published", "release": {"tag_name": "v2", "name": "Glaze", "body": "```\n" + "x" * 600}},
            "ana published release v2: Glaze\n```\n" + "x" * 495 + "…\n```",
        ),
        ("workflow_run", {"action": "completed", "workflow_run": RUN}, "Workflow CI failed on main\nCool it\nURL"),
    ],
)
def test_events_that_are_shown(event, payload, text):
    assert github.message(event, COMMON | payload) == f"[lab/kiln] {text}"


@pytest.mark.parametrize(
    ("event", "payload"),
    [
        ("ping", {"zen": "Hello."}),
        ("issues", {"action": "labeled", "issue": TOPIC}),
        ("pull_request", {"action": "synchronize", "pull_request": TOPIC}),
        ("issue_comment", {"action": "deleted", "issue": TOPIC, "comment": COMMENT}),
        ("pull_request_review", {"action": "submitted", "review": {"state": "commented", "body": None}}),
        ("release", {"action": "released", "release": {"tag_name": "v2"}}),
        ("workflow_run", {"action": "in_progress", "workflow_run": RUN}),
    ],
)
def test_events_that_are_not(event, payload):
    assert github.message(event, COMMON | payload) is None


@pytest.mark.parametrize("value", [7, "text", [None], {"body": [], "state": {}}])
def test_values_of_the_wrong_type_count_as_missing(value):
    keys = ["ref", "commits", "issue", "pull_request", "comment", "review", "release", "workflow_run", "sender"]
    for event in ("push", "issues", "pull_request", "issue_comment", "pull_request_review", "release", "workflow_run"):
        for action in ("opened", "closed", "created", "submitted", "published", "completed", value):
            assert isinstance(github.message(event, dict.fromkeys(keys, value) | {"action": action}), str | None)
