"""Starting, steering and ending tasks.

The methods that change a task never await, so each change is committed together with the message that reports it.
"""

import asyncio
import logging
import time

from hearth.client import Place
from hearth.models.shapes import Account
from hearth.resident.model.runs import Runner
from hearth.resident.policy.access import Declined, permit
from hearth.resident.resident import Resident
from hearth.resident.state.records import OPEN, Action, Instruction, Run, Task, TaskState

logger = logging.getLogger("hearth.resident")


class Tasks:
    def __init__(self, resident: Resident) -> None:
        self._resident, self._store = resident, resident.store
        self.runner = Runner(resident)
        self._running: dict[int, asyncio.Task[None]] = {}

    def open_of(self, owner_id: int) -> list[Task]:
        return self._store.tasks.where(f"owner_id = ? and state in {OPEN}", owner_id)

    def in_thread(self, owner_id: int, place: Place) -> Task | None:
        """A person has at most one task in a thread. Whatever they say there steers or reopens it."""
        return self._store.tasks.last("owner_id = ? and place = ?", owner_id, place)

    def start(
        self, owner: Account, place: Place, trigger: str, text: str, message_id: int | None, schedule: str | None = None
    ) -> Task:
        self._admit(owner.id)
        task = Task(owner_id=owner.id, owner_name=owner.username, owner_kind=owner.kind, place=place, schedule=schedule)
        self._store.tasks.add(task)
        self._store.instructions.add(Instruction(task_id=task.id, message_id=message_id, text=text))
        self._launch(task, trigger)
        return task

    def steer(self, task: Task, trigger: str, text: str, message_id: int | None) -> None:
        self._reopen(task)
        self.runner.changes.abandon(task)
        self._store.instructions.add(Instruction(task_id=task.id, message_id=message_id, text=text))
        self._launch(task, trigger)

    def resume(self, task: Task) -> None:
        if task.state in ("running", "waiting"):
            raise Declined(f"Task {task.id} is {'running' if task.state == 'running' else 'waiting for /approve'}.")
        self._reopen(task)
        self._launch(task, "resume")

    def stop(self, task: Task) -> None:
        self._cancel(task)
        self.runner.changes.abandon(task)
        self._move(task, "stopped")

    def decide(self, action: Action, approved: bool, message_id: int | None) -> None:
        task = self._store.tasks[action.task_id]
        self._store.actions.change(
            action,
            decision="approved" if approved else "denied",
            decided_by=task.owner_id,
            decided_in=message_id,
            decided_at=time.time(),
            outcome=None if approved else "Not done: it was denied.",
        )
        self._launch(task, "approval" if approved else "denial")

    def expire_requests(self) -> None:
        for action in self._store.actions.where("decision = 'pending'"):
            if time.time() - action.at > 60 * self._resident.profile.settings.limits.approval_minutes:
                outcome = "Not done: nobody answered in time, which isn't a denial. It may be asked again."
                self._store.actions.change(action, decision="expired", decided_at=time.time(), outcome=outcome)
                self._pause(
                    self._store.tasks[action.task_id], f"Request {action.id} expired, neither approved nor denied"
                )

    def pause_interrupted(self) -> None:
        self._store.write("update runs set outcome = 'interrupted' where outcome = 'running'")
        for task in self._store.tasks.where("state = 'running'"):
            self._pause(task, "I was restarted")

    async def close(self) -> None:
        """Cancel the running tasks. They stay marked as running, so that the next start pauses them."""
        running = list(self._running.values())
        for each in running:
            each.cancel()
        await asyncio.gather(*running, return_exceptions=True)

    def _admit(self, owner_id: int) -> None:
        permit(self._resident.profile, owner_id, "read")
        if len(self.open_of(owner_id)) >= (maximum := self._resident.profile.settings.limits.open_tasks):
            raise Declined(f"You have {maximum} open tasks, which is the limit; see /tasks, and /stop one.")

    def _reopen(self, task: Task) -> None:
        if task.state in OPEN:
            permit(self._resident.profile, task.owner_id, "read")
        else:
            self._admit(task.owner_id)
            if task.state != "failed":  # A retry stays in the same turn, so that no change is made twice.
                self._store.tasks.change(task, turn=task.turn + 1)

    def _pause(self, task: Task, why: str) -> None:
        self._move(task, "paused")
        self._resident.outbox.put(
            task.place, f"{why}, so task {task.id} is paused. {task.owner_name} can /resume or /stop it."
        )

    def _move(self, task: Task, state: TaskState) -> None:
        self._store.tasks.change(task, state=state, at=time.time())

    def _cancel(self, task: Task) -> None:
        if running := self._running.pop(task.id, None):
            running.cancel()
            self._store.write(
                "update runs set outcome = 'cut short' where task_id = ? and outcome = 'running'", task.id
            )

    def _launch(self, task: Task, trigger: str) -> None:
        self._cancel(task)
        self._move(task, "running")
        run = self._store.runs.add(Run(task_id=task.id, owner_id=task.owner_id, trigger=trigger))
        self._running[task.id] = asyncio.create_task(self._work(task, run), name=f"task {task.id}")

    async def _work(self, task: Task, run: Run) -> None:
        ending = await self.runner.run(task, run)
        if self._running.get(task.id) is not asyncio.current_task():
            return  # The task was steered or stopped, but a library swallowed the cancellation.
        del self._running[task.id]
        self._move(task, ending.state)
        self._store.runs.change(run, outcome=ending.outcome)
        self._resident.outbox.put(
            task.place, ending.text, task_id=task.id, cited=ending.cited, action_id=ending.action_id
        )
        logger.info("Task %d (%s): %s", task.id, run.trigger, ending.outcome)
