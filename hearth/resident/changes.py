"""The changes that the model asks for. Each is recorded, decided on, marked as started, and only then made."""

import asyncio
import json
import time
from typing import Any

from hearth.client import Conflict, Fault, Place, Refusal, Unauthorized
from hearth.resident.knowledge import memory
from hearth.resident.knowledge.sources import statuses_of
from hearth.resident.policy.access import Declined, permit
from hearth.resident.resident import Resident
from hearth.resident.state.outbox import can_verify
from hearth.resident.state.records import Action, Task, TaskState

UNKNOWN = "Unknown: it was interrupted, and won't be tried again."


class Held(Exception):
    """The task can't continue until its owner answers."""

    def __init__(self, state: TaskState, notice: str, action: Action) -> None:
        super().__init__(notice)
        self.state, self.action = state, action


class Changes:
    def __init__(self, resident: Resident) -> None:
        self._resident, self._actions = resident, resident.store.actions
        self._making = asyncio.Lock()

    async def propose(self, task: Task, tool: str, summary: str, **details: Any) -> str:
        """Make a change and return its outcome, or raise `Held` if it needs approval.

        A request for approval shows the owner `summary`, then the whole of `details["text"]`.
        """
        grant = permit(self._resident.profile, task.owner_id, "change")
        request = json.dumps(details, ensure_ascii=False, sort_keys=True)
        same = "task_id = ? and turn = ? and tool = ? and request = ? and (started_at or decision = 'denied')"
        if earlier := self._actions.last(same, task.id, task.turn, tool, request):
            return f"This was asked already, and isn't repeated. {earlier.outcome}"
        if task.owner_kind == "agent" and not grant.auto:
            raise Declined("Only a person can approve a change.")
        action = self._actions.add(Action(task_id=task.id, turn=task.turn, tool=tool, request=request))
        if not grant.auto:
            quoted = "\n".join(f"> {line}" for line in details["text"].splitlines())
            ask = f"{task.owner_name}, answer /approve {action.id} or /deny {action.id}."
            raise Held("waiting", f"Request {action.id}: {summary}\n{quoted}\n{ask}", action)
        self._actions.change(action, decision="auto", decided_by=task.owner_id, decided_at=time.time())
        await self.make_decided(task)
        return str(self._actions[action.id].outcome)

    async def make_decided(self, task: Task) -> None:
        """Make the task's approved changes. They are shielded, so stopping the task never leaves one half made."""
        await asyncio.shield(self._make_decided(task))

    def abandon(self, task: Task) -> None:
        """Withdraw the task's unfinished changes. One that is being made right now still reports its outcome."""
        for action in self._actions.where("task_id = ? and outcome is null", task.id):
            self._actions.change(action, outcome=UNKNOWN if action.started_at else "Not done: it was withdrawn.")
            if action.decision == "pending":
                self._actions.change(action, decision="withdrawn", decided_at=time.time())

    async def recover(self) -> None:
        """Announce the commits that were made just before a crash."""
        for action in self._actions.where("tool = 'write_note' and started_at and outcome is null"):
            if self._resident.library and (
                commit := await asyncio.to_thread(self._resident.library.commit_of, action.key)
            ):
                self._actions.change(
                    action, outcome=self._announce(self._resident.store.tasks[action.task_id], action, commit)
                )

    async def _make_decided(self, task: Task) -> None:
        async with self._making:
            while action := self._actions.last("task_id = ? and decision != 'pending' and outcome is null", task.id):
                permit(self._resident.profile, task.owner_id, "change")
                if action.tool == "post_message" and not can_verify(action.started_at):
                    self._actions.change(action, outcome=UNKNOWN)
                    notice = f"I can't tell whether the message of request {action.id} was sent, and won't repeat it."
                    raise Held("blocked", f"{notice} Look, then /resume {task.id} or /stop {task.id}.", action)
                self._actions.change(action, started_at=action.started_at or time.time())
                self._resident.store.commit()
                try:
                    outcome = await self._make(task, action)
                except (Unauthorized, Fault):
                    raise  # The change may have been made, so the next attempt must verify it.
                except (Declined, Refusal) as reason:
                    outcome = f"Not done: {reason}"
                    self._resident.outbox.put(task.place, f"Request {action.id} wasn't carried out. {reason}")
                self._actions.change(action, outcome=outcome)

    async def _make(self, task: Task, action: Action) -> str:
        """Make the change. Repeating this for the same action doesn't make it twice."""
        resident, request = self._resident, json.loads(action.request)
        if action.tool == "write_note":
            library = await resident.library_to_change(task.place)
            asker = f"{task.owner_name} ({task.owner_id})"
            commit = await asyncio.to_thread(library.commit_of, action.key) or await asyncio.to_thread(
                library.write, request["path"], request["text"], request["replaces"], action.key, asker
            )
            return self._announce(task, action, commit)
        if action.tool == "remember":
            sources = [resident.store.sources[id] for id in request["sources"]]
            if "deleted" in await statuses_of(resident, sources, task.place):
                raise Declined("One of its sources has been deleted.")
            return f"Remembered as fact {memory.remember(resident, task, request['text'], request['sources']).id}."
        try:
            await resident.client.send(Place(channel_id=request["channel"]), request["text"], nonce=action.key)
        except Conflict:
            return "Posted, and deleted since."
        return "Posted."

    def _announce(self, task: Task, action: Action, commit: str) -> str:
        notice = f"Wrote {json.loads(action.request)['path']} in commit {commit[:8]}."
        self._resident.outbox.put(task.place, f"{notice} To undo it: /revert {commit[:8]}")
        return notice
