"""The profile's models. When one fails, the next is tried."""

import asyncio
import os
from contextlib import suppress

from pydantic_ai import FallbackExceptionGroup, ModelAPIError, ModelHTTPError, UnexpectedModelBehavior, UserError
from pydantic_ai.messages import ModelMessage, ModelResponse
from pydantic_ai.models import Model, ModelRequestParameters, infer_model
from pydantic_ai.models.fallback import FallbackModel
from pydantic_ai.models.wrapper import WrapperModel
from pydantic_ai.settings import ModelSettings

from hearth.client import Misconfigured
from hearth.resident.model.budget import Budget
from hearth.resident.policy.access import Declined
from hearth.resident.policy.profile import ModelChoice
from hearth.resident.resident import Resident
from hearth.resident.state.records import Run

_CAUSES = {
    401: "its key was refused",
    403: "its key was refused",
    404: "its provider has no model of that name at that address",
    429: "its provider's rate limit or quota was reached",
}


class Candidate:
    """One of the profile's models, shared by all runs."""

    def __init__(self, choice: ModelChoice) -> None:
        self.name, self._prices = choice.name, choice.dollars_per_million
        try:
            self.model = _compatible(choice) if choice.url else infer_model(choice.name)
        except (UserError, ImportError, ValueError) as error:
            cause = str(error).split(" or pass it")[0].splitlines()[0].rstrip(".")
            raise Misconfigured(f"Can't use the model {choice.name}: {cause[0].lower()}{cause[1:]}.") from None

    async def ask(
        self,
        messages: list[ModelMessage],
        settings: ModelSettings | None,
        tools: ModelRequestParameters,
        seconds: float,
    ) -> ModelResponse:
        """A failure is raised as `Declined` without the provider's text, which may quote the key or the prompt."""
        try:
            async with asyncio.timeout(seconds):
                return await self.model.request(messages, settings, tools)
        except TimeoutError:
            cause = f"it gave no answer in {seconds:g} seconds"
        except ModelHTTPError as error:
            cause = f"{_CAUSES.get(error.status_code, 'its provider answered with an error')} ({error.status_code})"
        except (ModelAPIError, UnexpectedModelBehavior, ValueError):
            cause = "it can't be reached, or doesn't answer as a model does"
        raise Declined(f"The model {self.name} failed: {cause}.")

    def price_of(self, response: ModelResponse) -> float | None:
        if self._prices:
            return (
                response.usage.input_tokens * self._prices[0] + response.usage.output_tokens * self._prices[1]
            ) / 1e6
        with suppress(LookupError, ValueError):
            return float(response.cost().total_price)
        return None


def _compatible(choice: ModelChoice) -> Model:
    """A model on an OpenAI-compatible server. It gets only the key that the profile names, never OPENAI_API_KEY."""
    from pydantic_ai.models.openai import OpenAIChatModel
    from pydantic_ai.providers.openai import OpenAIProvider

    key = os.environ.get(choice.key_variable, "").strip() if choice.key_variable else "none"
    if not key:
        raise ValueError(f"set {choice.key_variable} to its key")
    return OpenAIChatModel(choice.name, provider=OpenAIProvider(base_url=str(choice.url), api_key=key))


class Chain(FallbackModel):
    """The model of one run. Each request waits for its turn in the budget, then goes to the candidates in order."""

    def __init__(self, candidates: list[Candidate], resident: Resident, budget: Budget, run: Run) -> None:
        super().__init__(*(_Metered(each, resident, run) for each in candidates), fallback_on=(Declined,))
        self._budget, self._owner_id = budget, run.owner_id

    async def request(
        self,
        messages: list[ModelMessage],
        model_settings: ModelSettings | None,
        model_request_parameters: ModelRequestParameters,
    ) -> ModelResponse:
        async with self._budget.turn(self._owner_id):
            try:
                return await super().request(messages, model_settings, model_request_parameters)
            except FallbackExceptionGroup as failures:
                raise failures.exceptions[-1] from None


class _Metered(WrapperModel):
    """A candidate within one run. Its usage goes into the ledger at once, and its failure into `/status`."""

    def __init__(self, candidate: Candidate, resident: Resident, run: Run) -> None:
        super().__init__(candidate.model)
        self._candidate, self._resident, self._run = candidate, resident, run
        self._failure: Declined | None = None

    async def request(
        self,
        messages: list[ModelMessage],
        model_settings: ModelSettings | None,
        model_request_parameters: ModelRequestParameters,
    ) -> ModelResponse:
        if self._failure:  # A failed model is skipped for the rest of the run, so its timeout is waited for only once.
            raise self._failure
        candidate, resident = self._candidate, self._resident
        subject, seconds = f"model {candidate.name}", resident.profile.settings.limits.model_seconds
        resident.store.runs.change(self._run, model=candidate.name)
        try:
            response = await candidate.ask(messages, model_settings, model_request_parameters, seconds)
        except Declined as failure:
            self._failure, resident.problems[subject] = failure, str(failure)
            raise
        resident.problems.pop(subject, None)
        self._add_to_ledger(response, candidate.price_of(response))
        return response

    def _add_to_ledger(self, response: ModelResponse, price: float | None) -> None:
        run = self._run
        self._resident.store.runs.change(
            run,
            input_tokens=run.input_tokens + response.usage.input_tokens,
            output_tokens=run.output_tokens + response.usage.output_tokens,
            dollars=(run.dollars or None) if price is None else (run.dollars or 0) + price,
        )
