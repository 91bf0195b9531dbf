import orjson
from hypothesis import given, settings
from hypothesis import strategies as st
from websockets.client import ClientProtocol
from websockets.protocol import State
from websockets.uri import parse_uri

from hearth.core.actor.runs import Run
from hearth.gateway.wire import Wire
from hearth.log.entries import Effect

# The lengths reach 37, which is a "%" in a frame's header, and 126, where the header grows.
bodies = st.lists(st.sampled_from(["%d", "%", "%b", "a" * 16, "a" * 106]), max_size=4).map("".join)
seqs = st.sampled_from([0, 5, 8, 95, 99, 12345])


def as_a_client_reads(data):
    protocol = ClientProtocol(parse_uri("ws://localhost"), state=State.OPEN)
    protocol.receive_data(data)
    return [frame.data for frame in protocol.events_received()]


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(bodies, min_size=1, max_size=6), st.lists(seqs, min_size=1, max_size=3))
def test_a_shared_run_is_numbered_for_each_person(texts, starts):
    run = Run([Effect(1, 1, 1, orjson.dumps({"body": text}), None) for text in texts])
    for start in starts:
        expected = [orjson.dumps({"seq": seq, "body": text}) for seq, text in enumerate(texts, start + 1)]
        assert as_a_client_reads(run.frames(1, start, Wire.headers)) == expected
