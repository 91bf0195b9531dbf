"""One run of a task: from a trigger to an answer, or to a point where its owner is needed."""

import logging
from typing import NamedTuple

import pydantic_ai
from pydantic_ai import Agent, AgentRunError, UsageLimitExceeded, UsageLimits

from hearth.client import Refusal
from hearth.resident.changes import Changes, Held
from hearth.resident.knowledge.sources import Sources
from hearth.resident.model.budget import Budget
from hearth.resident.model.chain import Candidate, Chain
from hearth.resident.model.prompt import SILENCE, instructions_for, prompt_for
from hearth.resident.model.tools import Work, tools_for
from hearth.resident.policy.access import Declined
from hearth.resident.resident import Resident
from hearth.resident.state.records import Run, Task, TaskState

MAX_ANSWER = 5000
GREETING_TOKENS = 300

logger = logging.getLogger("hearth.resident")
pydantic_ai.BANNER_ENABLED = False


class Ending(NamedTuple):
    state: TaskState
    outcome: str
    text: str
    cited: str | None = None
    action_id: int | None = None


class Runner:
    def __init__(self, resident: Resident) -> None:
        self._resident = resident
        self._candidates = [Candidate(choice) for choice in resident.profile.settings.models]
        self.model_names = [candidate.name for candidate in self._candidates]
        self._budget, self.changes = Budget(resident), Changes(resident)

    async def run(self, task: Task, run: Run) -> Ending:
        try:
            return await self._answer(Work(self._resident, task, Sources(self._resident, task), self.changes), run)
        except Held as held:
            return Ending(held.state, f"{held.state}: request {held.action.id}", str(held), action_id=held.action.id)
        except (Declined, Refusal) as reason:
            cause = str(reason)
        except UsageLimitExceeded:
            cause = "I reached my limit of steps without an answer."
        except AgentRunError:
            cause = f"The model {run.model} gave no answer that I could use."
        except Exception:
            logger.exception("Task %d failed.", task.id)
            cause = "Something went wrong on my side; my log has the details."
        notice = f"{task.owner_name}, I couldn't finish. {cause} To try again: /resume {task.id}"
        return Ending("failed", f"failed: {cause}", notice)

    async def _answer(self, work: Work, run: Run) -> Ending:
        await self.changes.make_decided(work.task)
        settings, greeting = self._resident.profile.settings, run.trigger == "greeting"
        first_only = any(each.first_model_only for each in settings.schedules if each.name == work.task.schedule)
        agent: Agent[Work, str | None] = Agent(
            Chain(self._candidates[:1] if first_only else self._candidates, self._resident, self._budget, run),
            name="resident",
            deps_type=Work,
            output_type=str | None,  # type: ignore[arg-type]
            instructions=instructions_for(work, greeting=greeting),
            tools=[] if greeting else tools_for(work),
        )
        result = await agent.run(
            self._last_words(work.task) if greeting else await prompt_for(work),
            deps=work,
            model_settings={"max_tokens": GREETING_TOKENS if greeting else settings.limits.answer_tokens},
            usage_limits=UsageLimits(request_limit=settings.limits.steps),
        )
        answer = (result.output or "").strip()
        if answer.strip(".*`") in ("", SILENCE):
            return Ending("done", "silent", "")
        text, sources = await work.sources.cite(answer if len(answer) <= MAX_ANSWER else f"{answer[:MAX_ANSWER]}…")
        return Ending("done", "answered" if text else "silent", text, " ".join(str(each.id) for each in sources))

    def _last_words(self, task: Task) -> str:
        last = self._resident.store.instructions.last("task_id = ?", task.id)
        return last.text if last else "Hello."
