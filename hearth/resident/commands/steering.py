"""Commands about one's own tasks and requests."""

from hearth.resident.access import Declined
from hearth.resident.audience import room_of
from hearth.resident.commands.call import Call
from hearth.resident.records import OPEN, Action, Task

LISTED = 10


def _own(call: Call, condition: str = "true", *values: object) -> list[Task]:
    """In this channel or conversation, whose readers may hear of them."""
    tasks = call.home.store.tasks.where(f"owner_id = ? and {condition}", call.account.id, *values, newest=200)
    return [task for task in tasks if room_of(task.place) == room_of(call.place)]


def _line(call: Call, task: Task) -> str:
    first = call.home.store.instructions.where("task_id = ?", task.id)[:1]
    gist = (
        f"schedule {task.schedule}" if task.schedule else " ".join(word for each in first for word in each.text.split())
    )
    return f"#{task.id} ({task.state}) {gist.replace('@', '')[:80]}"


def _meant(call: Call, number: str | None, states: tuple[str, ...]) -> Task:
    if number:
        candidates = _own(call, "id = ?", int(number))
    elif here := call.tasks.in_thread(call.account.id, call.place):
        candidates = [here]
    else:
        candidates = [task for task in _own(call) if task.state in states]
    if not candidates:
        raise Declined("You have no such task here; /tasks lists yours.")
    if len(candidates) > 1:
        lines = [_line(call, task) for task in candidates[-LISTED:]]
        raise Declined(
            "\n".join([f"Which task? Repeat the command with its number, such as #{candidates[0].id}.", *lines])
        )
    return candidates[0]


async def tasks(call: Call) -> str:
    latest = sorted(_own(call), key=lambda task: (task.state in OPEN, task.id))[-LISTED:]
    return "\n".join(_line(call, task) for task in latest) or "You have no tasks here."


async def steer(call: Call, number: str | None, words: str) -> str:
    task = _meant(call, number, OPEN)
    call.tasks.steer(task, "correction", words, call.message_id)
    return f"Noted for task {task.id}."


async def stop(call: Call, number: str | None) -> str:
    task = _meant(call, number, OPEN)
    if task.state not in OPEN:
        raise Declined(f"Task {task.id} has ended already.")
    call.tasks.stop(task)
    return f"Stopped task {task.id}."


async def resume(call: Call, number: str | None) -> str:
    task = _meant(call, number, ("paused", "blocked", "failed"))
    call.tasks.resume(task)
    return "" if task.place == call.place else f"Resumed task {task.id}."


async def approve(call: Call, number: str | None) -> str:
    action = _pending(call, number)
    store = call.home.store
    if store.letters.last("action_id = ? and message_id is null", action.id):
        raise Declined(f"Read request {action.id} first, then approve it.")
    # Without a number, it could have been meant for a request that this one has replaced.
    replaced = "task_id = ? and turn = ? and decision in ('withdrawn', 'expired')"
    shown_later = store.letters.last("action_id = ? and message_id > ?", action.id, call.message_id)
    if shown_later or (not number and store.actions.last(replaced, action.task_id, action.turn)):
        raise Declined(f"Request {action.id} is a new one. If you mean it, write /approve {action.id}.")
    call.tasks.decide(action, True, call.message_id)
    return ""


async def deny(call: Call, number: str | None) -> str:
    call.tasks.decide(_pending(call, number), False, call.message_id)
    return ""


def _pending(call: Call, number: str | None) -> Action:
    """Without a number, only the request that this thread holds."""
    call.tasks.expire_requests()
    for task in _own(call, "state = 'waiting'"):
        action = call.home.store.actions.last("task_id = ? and decision = 'pending'", task.id)
        if action and (action.id == int(number) if number else task.place == call.place):
            return action
    raise Declined("No such request of yours is waiting here.")
