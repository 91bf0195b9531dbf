"""`hearth agent runs`: the ledger and the record of changes, as tables."""

from datetime import UTC, datetime

from hearth.resident.store import Store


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
    return _table(("time (UTC)", "task", "owner", "trigger", "model", "in", "out", "dollars", "outcome"), *rows)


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
    return _table(
        ("time (UTC)", "request", "task", "tool", "decision", "by", "in message", "outcome", "details"), *rows
    )


def _time(moment: float) -> str:
    return f"{datetime.fromtimestamp(moment, UTC):%Y-%m-%d %H:%M:%S}"


def _table(*rows: tuple[object, ...]) -> str:
    widths = [max(len(str(cell)) for cell in column) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, map(str, row), widths)).rstrip() for row in rows)
