import pytest
import regex
from hypothesis import given, settings
from hypothesis import strategies as st

from hearth.models.splitting import split
from hearth.models.text import MAX_BODY

ASTRONAUT = "👩🏽\u200d🚀"


def test_short_text_stays_whole_and_blank_text_is_no_message():
    assert (split(" hello \n"), split("x" * MAX_BODY), split(" \n\u200b")) == (["hello"], ["x" * MAX_BODY], [])


def test_it_is_cut_between_lines_or_else_words_or_else_whole_characters():
    line, word = "a few words " * 99 + "end", "w" * 1200
    assert split(f"{line}\n{line}") == [line, line]
    assert split(f"{word} {word}") == [word, word]
    assert split("x" + ASTRONAUT * 600) == ["x" + ASTRONAUT * 499, ASTRONAUT * 101]


def test_a_fence_that_is_cut_is_closed_and_opened_again():
    first, second = split("```python\n" + "    print(1)\n" * 200 + "```\nDone.")
    assert first.endswith("print(1)\n```")
    assert second.startswith("```python\n    print(1)\n")
    assert second.endswith("```\nDone.")


@pytest.mark.parametrize("code", ["Look: ```py\nx = 1\n```", "```\nx = 1```", "````\n```\n````", "```x = 1```"])
def test_prose_after_a_closed_fence_stays_prose(code):
    line = "a few words " * 99 + "end"
    assert split(f"{code}\n{line}\n{line}") == [f"{code}\n{line}", line]


def test_a_fence_that_opens_after_text_is_opened_again_with_its_own_backticks():
    first, second = split("Look: ````md\n" + "```\nx = 1\n" * 300 + "````")
    assert (first[-5:], second[:7]) == ("\n````", "````md\n")


@settings(derandomize=True, max_examples=100, deadline=None)
@given(
    st.lists(st.tuples(st.sampled_from(["a", "語", " ", "\n", "\n```\n", "\u0301", ASTRONAUT]), st.integers(1, 900)))
)
def test_every_part_fits_and_only_white_space_and_fences_change(runs):
    text = "".join(piece * (1 if "`" in piece else count) for piece, count in runs)
    parts = split(text)
    assert all(0 < len(part) <= MAX_BODY for part in parts)
    assert regex.sub(r"[\s`]", "", "".join(parts)) == regex.sub(r"[\s`]", "", text)
