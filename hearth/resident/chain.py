"""The profile's models, as a chain in which each stands in for the one before."""

import asyncio
import os
from contextlib import suppress

from pydantic_ai import ModelAPIError, ModelHTTPError, UnexpectedModelBehavior, UserError
from pydantic_ai.messages import ModelMessage, ModelResponse
from pydantic_ai.models import Model, ModelRequestParameters, infer_model
from pydantic_ai.models.wrapper import WrapperModel
from pydantic_ai.settings import ModelSettings

from hearth.client import Misconfigured
from hearth.resident.access import Declined
from hearth.resident.budget import Budget
from hearth.resident.home import Home
from hearth.resident.profile import ModelChoice
from hearth.resident.records import Run

_CAUSES = {
    401: "its key was refused",
    403: "its key was refused",
    404: "its provider has no model of that name at that address",
    429: "its provider's rate limit or quota was reached",
}


class Link:
    """One model of the chain."""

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
        """A failure is told in our own words: a provider's may quote the key or the prompt."""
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
    """It gets only the key that the profile names, never OPENAI_API_KEY."""
    from pydantic_ai.models.openai import OpenAIChatModel
    from pydantic_ai.providers.openai import OpenAIProvider

    key = os.environ.get(choice.key_variable, "").strip() if choice.key_variable else "none"
    if not key:
        raise ValueError(f"set {choice.key_variable} to its key")
    return OpenAIChatModel(choice.name, provider=OpenAIProvider(base_url=str(choice.url), api_key=key))


class Chain(WrapperModel):
    """The model of one run. Each call waits its turn, and is entered in the ledger as soon as it is paid for."""

    def __init__(self, links: list[Link], home: Home, budget: Budget, run: Run) -> None:
        super().__init__(links[0].model)
        self._links, self._home, self._budget, self._run = list(links), home, budget, run

    async def request(
        self,
        messages: list[ModelMessage],
        model_settings: ModelSettings | None,
        model_request_parameters: ModelRequestParameters,
    ) -> ModelResponse:
        home, run = self._home, self._run
        async with self._budget.turn(run.owner_id):
            while True:
                link, seconds = self._links[0], home.profile.settings.limits.model_seconds
                home.store.runs.change(run, model=link.name)
                try:
                    response = await link.ask(messages, model_settings, model_request_parameters, seconds)
                except Declined as failure:
                    home.problems[f"model {link.name}"] = str(failure)
                    if len(self._links) == 1:
                        raise
                    del self._links[0]  # For the rest of this run, so that its timeout is waited for once.
                else:
                    home.problems.pop(f"model {link.name}", None)
                    self._enter(response, link.price_of(response))
                    return response

    def _enter(self, response: ModelResponse, price: float | None) -> None:
        run = self._run
        self._home.store.runs.change(
            run,
            input_tokens=run.input_tokens + response.usage.input_tokens,
            output_tokens=run.output_tokens + response.usage.output_tokens,
            dollars=(run.dollars or None) if price is None else (run.dollars or 0) + price,
        )
