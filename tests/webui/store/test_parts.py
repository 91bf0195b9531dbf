"""A long text is split into messages that fit, and that lose nothing."""

import json
import random
import re
import subprocess

import pytest

from hearth.models.text import MAX_BODY
from testbed.node import bundle

FAMILY = "👩‍👩‍👧‍👦"
FENCE_LINE = re.compile(r"^```\w*$", re.MULTILINE)


@pytest.fixture(scope="module")
def split():
    script = bundle("parts")

    def split(*texts):
        done = subprocess.run(["node", script], input=json.dumps(texts), capture_output=True, text=True, check=True)
        return json.loads(done.stdout)

    return split


def random_text(seed):
    rng = random.Random(seed)

    def lines():
        return [
            " " * rng.choice([0, 4]) + "word " * rng.choice([0, 1, 9, 80]) + "end" for _ in range(rng.randint(1, 25))
        ]

    blocks = [["```py", *lines(), "```"] if rng.random() < 0.5 else lines() for _ in range(rng.randint(2, 6))]
    return "\n".join(line for block in blocks for line in block)


def test_parts_fit_keep_every_line_whole_and_close_their_fences(split):
    def lines_of(text):
        return [line.strip() for line in FENCE_LINE.sub("", text).split("\n") if line]

    texts = [random_text(seed) for seed in range(300)]
    for text, parts in zip(texts, split(*texts), strict=True):
        assert lines_of("\n".join(parts)) == lines_of(text)
        for part in parts:
            fences = FENCE_LINE.findall(part)
            assert len(part) <= MAX_BODY
            assert fences == ["```py", "```"] * (len(fences) // 2)
            assert "```py\n```" not in part


def test_one_long_line_is_cut_between_words_or_else_between_graphemes(split):
    words, families, marks, too_long = split("seven " * 500, FAMILY * 400, "e" + "\u0301" * 3000, "x" * 40_001)
    assert " ".join(words).split() == ["seven"] * 500
    assert [part.replace(FAMILY, "") for part in families] == ["", ""]
    assert "".join(families) == FAMILY * 400
    assert [len(part) for part in marks] == [MAX_BODY, 1001]
    assert too_long is None
