"""Generated requests and frames cause no server error and no hang. `FUZZ_EXAMPLES=200` makes a long run."""

import json
import os

import schemathesis
import trio
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode
from schemathesis.specs.openapi.checks import response_schema_conformance
from websockets.frames import Opcode

from tests.hardening.raw import close_code, frame, open_socket, read_frames
from tests.harness.world import open_world

EXAMPLES = int(os.environ.get("FUZZ_EXAMPLES", "3"))
PLACES = ("channelId", "conversationId", "parentId")


def seeded(examples):
    return settings(
        max_examples=examples,
        derandomize=True,
        database=None,
        deadline=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )


async def set_scene(hearth):
    """A caller who may do nearly anything, and a real value for each id in a path."""
    async with open_world(hearth) as world:
        owner, member = await world.agent(), await world.agent()
        server = await owner.new_server(member)
        things = {
            "serverId": server,
            "accountId": member,
            "agentId": member,
            "channelId": await owner.new_private_channel(server, member),
            "conversationId": await owner.converse(member),
            "messageId": await owner.send(server.general),
            "roleId": await owner.new_role(server, "Role"),
            "tokenId": (await owner.new_token()).token,
        }
        owner.headers |= world.operator.headers
        return owner, {name: thing.id for name, thing in things.items()}


def test_every_operation_answers_as_the_openapi_document_says(hearth):
    owner, ids = trio.run(set_scene, hearth)
    schema = schemathesis.openapi.from_url(f"{hearth.url}/api/openapi.json")
    operations = [each.ok() for each in schema.get_all_operations()]
    statuses = set()
    # Deletions go last, and a thing is deleted before whatever holds it.
    for operation in sorted(operations, key=lambda each: (each.method.upper() == "DELETE", -len(each.path))):

        @seeded(EXAMPLES)
        @given(st.one_of([operation.as_strategy(generation_mode=mode) for mode in GenerationMode]))
        def call(case):
            real = {name: ids.get(name, value) for name, value in (case.path_parameters or {}).items()}
            for path in (case.path_parameters, real):
                case.path_parameters, case.headers, case.cookies = path, dict(owner.headers), {}
                response = case.call(timeout=60)
                assert response.status_code < 500, case.as_curl_command()
                case.validate_response(response, checks=[response_schema_conformance])
                statuses.add(response.status_code)

        call()
    assert statuses >= {200, 201, 204, 400, 404}


def test_any_frames_are_each_answered_or_close_the_socket(hearth):
    owner, ids = trio.run(set_scene, hearth)
    text = st.text(st.characters(exclude_categories=()))
    anything = st.recursive(
        st.none() | st.booleans() | st.integers() | st.floats() | text,
        lambda inner: st.lists(inner) | st.dictionaries(text, inner),
        max_leaves=4,
    )
    id = st.sampled_from(list(ids.values())) | anything
    sensible = st.builds(
        lambda kind, place, rest: {"type": kind, "ref": 1, "body": "hello"} | place | rest,
        st.sampled_from(["message.send", "read.mark"]),
        st.sampled_from([{name: ids[name.replace("parent", "message")]} for name in PLACES]),
        st.dictionaries(st.sampled_from([*PLACES, "type", "ref", "body", "nonce", "messageId"]), id, max_size=2),
    )
    messages = st.one_of(sensible, sensible.map(lambda each: [each]), anything).map(lambda v: json.dumps(v).encode())
    statuses = set()

    async def exchange(messages, noise):
        async with await open_socket(owner) as stream:
            await stream.send_all(b"".join(frame(data, opcode) for data, opcode in messages))
            acks = []

            def has_all(each):
                acks.extend([json.loads(each.data)] if each.data.startswith(b'{"type":"ack"') else [])
                return len(acks) == len(messages)

            await read_frames(stream, has_all)
            assert len(acks) == len(messages)
            statuses.update(ack["status"] for ack in acks)
        async with await open_socket(owner) as stream:
            await stream.send_all(noise)
            await stream.send_eof()
            assert close_code(await read_frames(stream, lambda _: False)) != 1011

    whole = st.tuples(messages, st.just(Opcode.TEXT)) | st.tuples(st.binary(), st.just(Opcode.BINARY))

    @seeded(20 * EXAMPLES)
    @given(st.lists(whole, min_size=1, max_size=10), st.binary(min_size=2))
    def send(messages, noise):
        trio.run(exchange, messages, noise)

    send()
    assert {201, 204, 400} <= statuses <= {200, 201, 204, 400, 404, 409, 429}
