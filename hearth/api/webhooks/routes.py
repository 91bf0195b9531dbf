"""A webhook's addresses. Each answers as the senders that were written for Discord, Slack or GitHub expect."""

from collections.abc import Awaitable, Callable
from functools import partial

import orjson
from quart import Quart, Response, request

from hearth.api.answers import json_answer
from hearth.api.call import Call
from hearth.api.exchange import Room
from hearth.api.webhooks import payloads
from hearth.api.webhooks.intake import Intake
from hearth.api.webhooks.payloads import Payload
from hearth.core.servers import webhooks
from hearth.markup import discord, github, slack
from hearth.markup.parts import Json, lines, string
from hearth.models.errors import Invalid, TooMany
from hearth.models.requests import NewWebhook, Unchecked
from hearth.models.shapes import IssuedWebhook

PREFIX = "/api/hooks/"  # deploy/nginx.conf keeps what follows this out of its logs.

View = Callable[[Intake, str], Awaitable[Response]]


async def create(call: Call, channel_id: int, request: Unchecked[NewWebhook]) -> IssuedWebhook:
    """Make a webhook for a public channel. Needs Manage channels, and showing agents."""
    async with call.change() as change:
        webhook, secret = await webhooks.create(change, channel_id, request)
    return IssuedWebhook(**dict(webhook), url=f"{call.caller.site}{PREFIX}{secret}")


def add_addresses(app: Quart, intake: Intake) -> None:
    for suffix, view in {"": _from_discord, "/slack": _from_slack, "/github": _from_github}.items():
        path = f"{PREFIX}<secret>{suffix}"
        for method, each in {"POST": view, "GET": _describe}.items():
            answer = partial(_answer, each, intake)
            app.add_url_rule(path, f"{method} {path}", answer, methods=[method], strict_slashes=False)


async def room_for_large_body(intake: Intake, path: str) -> Room | None:
    if not path.startswith(PREFIX):
        return None
    turn = await intake.room_for_large_body(path.removeprefix(PREFIX).partition("/")[0])
    return Room(payloads.MAX_BYTES, "A webhook's payload can be 1 MiB at most.", turn)


async def _answer(view: View, intake: Intake, /, secret: str) -> Response:
    try:
        return await view(intake, secret)
    except TooMany as refusal:
        # Discord's libraries read `retry_after`, and take a 429 that has no `Via` for a ban.
        theirs = {"message": str(refusal), "retry_after": refusal.retry_after, "global": False}
        headers = {"Via": "1.1 hearth", "X-RateLimit-Remaining": "0", "X-RateLimit-Reset-After": refusal.retry_after}
        return json_answer(
            orjson.dumps(refusal.to_error().model_dump() | theirs),
            refusal.status,
            refusal.headers | {name: str(value) for name, value in headers.items()},
        )


async def _post(intake: Intake, secret: str, text_of: Callable[[Payload], str | None], advice: str) -> bytes | None:
    """`text_of` gives None for a payload that is in order but is not to be shown."""
    body, boundary = await request.body, request.mimetype_params.get("boundary")

    def read() -> list[str]:
        if (text := text_of(payloads.read(body, boundary))) is None:
            return []
        if bodies := payloads.bodies(text):
            return bodies
        raise Invalid(f"That payload has nothing to show; {advice}.", "nothing_to_show")

    return await intake.post(secret, read)


def _text_by(render: Callable[[Json], str], payload: Payload) -> str:
    files = [f"[A file was left out: {name}]" for name in payload.file_names]
    return lines([render(payloads.bounded(payload.json)), *files])


def _discords_or_apprises(payload: Json) -> str:
    """Apprise sends Discord's payloads only to Discord's own host, so its plain JSON is read too."""
    if payload.keys() >= {"title", "message"} and not payload.keys() & {"content", "embeds"}:
        return lines([string(payload["title"]), string(payload["message"])])
    return discord.message(payload)


async def _from_discord(intake: Intake, secret: str) -> Response:
    advice = "give it content or embeds, or add /slack or /github to the address for their payloads"
    first = await _post(intake, secret, partial(_text_by, _discords_or_apprises), advice)
    if first and request.args.get("wait", "").lower() in ("true", "1"):
        return json_answer(orjson.dumps(_as_discords(orjson.loads(first))), 200, {})
    return json_answer(b"", 204, {})


async def _from_slack(intake: Intake, secret: str) -> Response:
    await _post(intake, secret, partial(_text_by, slack.message), "give it text, blocks or attachments")
    return Response("ok", mimetype="text/plain")


async def _from_github(intake: Intake, secret: str) -> Response:
    """GitHub counts any other status than 2xx as a failure, and shows the answer's text among its deliveries."""
    event = request.headers.get("X-GitHub-Event", "").lower()
    advice = "send one of GitHub's, with its event's name in X-GitHub-Event"
    if await _post(intake, secret, lambda payload: github.message(event, payload.json) if event else "", advice):
        return json_answer(b"", 204, {})
    return Response("The webhook works, and posts nothing for this event.", mimetype="text/plain")


async def _describe(intake: Intake, secret: str) -> Response:
    """Some of Discord's senders fetch the webhook before they post."""
    viewer, channel, _ = await intake.check(secret)
    ids = {"id": str(viewer.id), "channel_id": str(channel.id), "guild_id": str(channel.server_id)}
    rest = {"type": 1, "name": viewer.account.display_name, "avatar": None, "application_id": None, "token": secret}
    return json_answer(orjson.dumps(ids | rest), 200, {})


def _as_discords(message: Json) -> Json:
    """A message, with the fields that Discord's libraries require."""
    id, name = str(message["author"]["id"]), message["author"]["displayName"]
    return {
        "id": str(message["id"]),
        "type": 0,
        "channel_id": str(message["channelId"]),
        "webhook_id": id,
        "author": {"id": id, "username": name, "discriminator": "0000", "avatar": None, "bot": True},
        "content": message["body"],
        "timestamp": message["createdAt"],
        "edited_timestamp": None,
        **dict.fromkeys(["attachments", "embeds", "mentions", "mention_roles"], ()),
        **dict.fromkeys(["mention_everyone", "pinned", "tts"], False),
    }
