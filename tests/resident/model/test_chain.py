from testbed.scripted_model import Gate, use
from testbed.things import each


async def test_a_failed_model_is_tried_once_in_a_run_and_costs_no_step(unstarted, model):
    model.failing["best"] = 401
    models = [unstarted.model_named("best"), unstarted.model_named("spare")]
    sage = await unstarted.start(models=models, limits={"steps": 2})
    model.will(use("recall", words=""), "Fine.")
    thread, answer = await sage.ask("go")
    assert (answer, each(model.requests, "model")) == ("Fine.", ["best", "spare", "spare"])
    [run] = sage.rows("select * from runs")
    assert run.has(model="spare", input_tokens=200, output_tokens=20, dollars=0.004)
    assert "Problems: The model best failed" in await sage.reply(thread, "/status")

    del model.failing["best"]
    await sage.reply(thread, "again")
    assert model.last.model == "best"
    assert "Problems: none" in await sage.reply(thread, "/status")


async def test_when_every_model_fails_the_last_failure_is_told(unstarted, model):
    model.failing.update(best=401, spare=(gate := Gate()))
    models = [unstarted.model_named("best"), unstarted.model_named("spare")]
    sage = await unstarted.start(models=models, limits={"model_seconds": 0.5})
    _, apology = await sage.ask("go")
    gate.set()
    assert "I couldn't finish. The model spare failed: it gave no answer in 0.5 seconds. To try again" in apology
