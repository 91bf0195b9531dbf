"""The life of tasks. No method here waits, so each one's writes commit together with the message that reports them."""

import asyncio
import logging
import time

from hearth.client import Place
from hearth.models.shapes import Account
from hearth.resident.access import Declined, permit
from hearth.resident.home import Home
from hearth.resident.records import OPEN, Action, Instruction, Run, Task, TaskState
from hearth.resident.runs import Runner

log = logging.getLogger("hearth.resident")


class Tasks:
    def __init__(self, home: Home) -> None:
        self._home, self._store = home, home.store
        self.runner = Runner(home)
        self._running: dict[int, asyncio.Task[None]] = {}

    def open_of(self, owner_id: int) -> list[Task]:
        return self._store.tasks.where(f"owner_id = ? and state in {OPEN}", owner_id)

    def in_thread(self, owner_id: int, place: Place) -> Task | None:
        """A person has one task in a thread, which all that they say there steers or reopens."""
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
            if time.time() - action.at > 60 * self._home.profile.settings.limits.approval_minutes:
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
        """The tasks stay marked as running, for the next start to pause."""
        running = list(self._running.values())
        for each in running:
            each.cancel()
        await asyncio.gather(*running, return_exceptions=True)

    def _admit(self, owner_id: int) -> None:
        permit(self._home.profile, owner_id, "read")
        if len(self.open_of(owner_id)) >= (most := self._home.profile.settings.limits.open_tasks):
            raise Declined(f"You have {most} open tasks, which is the limit; see /tasks, and /stop one.")

    def _reopen(self, task: Task) -> None:
        if task.state in OPEN:
            permit(self._home.profile, task.owner_id, "read")
        else:
            self._admit(task.owner_id)
            if task.state != "failed":  # Trying again is the same turn, in which no change is made twice.
                self._store.tasks.change(task, turn=task.turn + 1)

    def _pause(self, task: Task, why: str) -> None:
        self._move(task, "paused")
        self._home.outbox.put(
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
            return  # It was steered or stopped, and a library swallowed the cancellation.
        del self._running[task.id]
        self._move(task, ending.state)
        self._store.runs.change(run, outcome=ending.outcome)
        self._home.outbox.put(task.place, ending.text, task_id=task.id, cited=ending.cited, action_id=ending.action_id)
        log.info("Task %d (%s): %s", task.id, run.trigger, ending.outcome)
