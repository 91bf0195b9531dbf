"""Commands about one's own tasks and requests."""

from hearth.resident.commands.invocation import Invocation
from hearth.resident.policy.access import Declined
from hearth.resident.policy.visibility import feed_id_of
from hearth.resident.state.records import OPEN, Action, Task
from hearth.resident.wording import without_mention_signs

MAX_LISTED = 10


def _own(invocation: Invocation, condition: str = "true", *values: object) -> list[Task]:
    """The sender's tasks in this channel or conversation. Tasks elsewhere aren't for its readers to know of."""
    tasks = invocation.resident.store.tasks.where(
        f"owner_id = ? and {condition}", invocation.account.id, *values, newest=200
    )
    return [task for task in tasks if feed_id_of(task.place) == feed_id_of(invocation.place)]


def _line(invocation: Invocation, task: Task) -> str:
    first = invocation.resident.store.instructions.where("task_id = ?", task.id)[:1]
    gist = (
        f"schedule {task.schedule}" if task.schedule else " ".join(word for each in first for word in each.text.split())
    )
    return f"#{task.id} ({task.state}) {without_mention_signs(gist[:80])}"


def _meant(invocation: Invocation, number: str | None, states: tuple[str, ...]) -> Task:
    if number:
        candidates = _own(invocation, "id = ?", int(number))
    elif here := invocation.tasks.in_thread(invocation.account.id, invocation.place):
        candidates = [here]
    else:
        candidates = [task for task in _own(invocation) if task.state in states]
    if not candidates:
        raise Declined("You have no such task here; /tasks lists yours.")
    if len(candidates) > 1:
        lines = [_line(invocation, task) for task in candidates[-MAX_LISTED:]]
        raise Declined(
            "\n".join([f"Which task? Repeat the command with its number, such as #{candidates[0].id}.", *lines])
        )
    return candidates[0]


async def tasks(invocation: Invocation) -> str:
    latest = sorted(_own(invocation), key=lambda task: (task.state in OPEN, task.id))[-MAX_LISTED:]
    return "\n".join(_line(invocation, task) for task in latest) or "You have no tasks here."


async def steer(invocation: Invocation, number: str | None, words: str) -> str:
    task = _meant(invocation, number, OPEN)
    invocation.tasks.steer(task, "correction", words, invocation.message_id)
    return f"Noted for task {task.id}."


async def stop(invocation: Invocation, number: str | None) -> str:
    task = _meant(invocation, number, OPEN)
    if task.state not in OPEN:
        raise Declined(f"Task {task.id} has ended already.")
    invocation.tasks.stop(task)
    return f"Stopped task {task.id}."


async def resume(invocation: Invocation, number: str | None) -> str:
    task = _meant(invocation, number, ("paused", "blocked", "failed"))
    invocation.tasks.resume(task)
    return "" if task.place == invocation.place else f"Resumed task {task.id}."


async def approve(invocation: Invocation, number: str | None) -> str:
    action = _pending(invocation, number)
    store = invocation.resident.store
    if store.letters.last("action_id = ? and message_id is null", action.id):
        raise Declined(f"Read request {action.id} first, then approve it.")
    # A bare /approve might have been meant for an earlier request that this one replaced.
    replaced = "task_id = ? and turn = ? and decision in ('withdrawn', 'expired')"
    shown_later = store.letters.last("action_id = ? and message_id > ?", action.id, invocation.message_id)
    if shown_later or (not number and store.actions.last(replaced, action.task_id, action.turn)):
        raise Declined(f"Request {action.id} is a new one. If you mean it, write /approve {action.id}.")
    invocation.tasks.decide(action, True, invocation.message_id)
    return ""


async def deny(invocation: Invocation, number: str | None) -> str:
    invocation.tasks.decide(_pending(invocation, number), False, invocation.message_id)
    return ""


def _pending(invocation: Invocation, number: str | None) -> Action:
    """The sender's pending request with this number. Without a number, the one in this thread."""
    invocation.tasks.expire_requests()
    for task in _own(invocation, "state = 'waiting'"):
        action = invocation.resident.store.actions.last("task_id = ? and decision = 'pending'", task.id)
        if action and (action.id == int(number) if number else task.place == invocation.place):
            return action
    raise Declined("No such request of yours is waiting here.")
