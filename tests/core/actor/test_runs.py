from hypothesis import given, settings
from hypothesis import strategies as st

from hearth.core.actor.runs import Run, frames
from hearth.gateway.wire import Wire
from hearth.log.entries import Effect

# The lengths reach 37, which is a "%" in a frame's header, and 126, where the header grows.
bodies = st.lists(st.sampled_from([b"%d", b"%", b"%b", b"a" * 16, b"a" * 106]), max_size=4).map(b"".join)
seqs = st.sampled_from([0, 5, 8, 95, 99, 12345])


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(bodies, min_size=1, max_size=6), st.lists(seqs, min_size=1, max_size=3))
def test_a_template_gives_the_same_frames_as_numbering_each(texts, starts):
    run = Run([Effect(1, 1, 1, b'{"body":"%b"}' % text, None) for text in texts])
    for start in starts:
        one_by_one = frames(enumerate([effect.tail for effect in run.effects], start + 1), Wire.headers)
        assert run.frames(start, Wire.headers) == one_by_one
