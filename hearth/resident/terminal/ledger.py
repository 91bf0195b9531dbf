"""`hearth agent runs`: the ledger and the record of changes, as tables."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime

from tabulate import tabulate

from hearth.resident.state.store import Store

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]")


def runs(store: Store, newest: int) -> str:
    rows = [
        (
            _time(run.at),
            run.task_id or "-",
            run.owner_id,
            run.trigger,
            run.model or "-",
            run.input_tokens,
            run.output_tokens,
            "?" if run.dollars is None else f"{run.dollars:.4f}",
            run.outcome,
        )
        for run in store.runs.where("true", newest=newest)
    ]
    return _table(("time (UTC)", "task", "owner", "trigger", "model", "in", "out", "dollars", "outcome"), rows)


def changes(store: Store, newest: int) -> str:
    rows = [
        (
            _time(each.at),
            each.id,
            each.task_id,
            each.tool,
            each.decision,
            each.decided_by or "-",
            each.decided_in or "-",
            each.outcome or "-",
            each.request,
        )
        for each in store.actions.where("true", newest=newest)
    ]
    return _table(("time (UTC)", "request", "task", "tool", "decision", "by", "in message", "outcome", "details"), rows)


def _time(moment: float) -> str:
    return f"{datetime.fromtimestamp(moment, UTC):%Y-%m-%d %H:%M:%S}"


def _table(headers: Sequence[str], rows: Sequence[Sequence[object]]) -> str:
    cells = [[_escaped(str(cell)) for cell in row] for row in rows]
    return tabulate(cells, headers, tablefmt="plain", disable_numparse=True)


def _escaped(text: str) -> str:
    """Control characters are shown as JSON escapes, so text from the chat can't start a row or steer a terminal."""
    return _CONTROL.sub(lambda control: f"\\u{ord(control[0]):04x}", text)
