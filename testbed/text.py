"""Varied, seeded message text: words by Zipf's law, mostly Latin, with some Cyrillic, Chinese and emoji."""

import random
from functools import cache
from itertools import pairwise

import numpy as np

COMMON_WORD = "release"
RARE_PHRASE = "the to and the"  # Each of its words is common.
RARE_WORD = "zeppelins"  # It appears only where the seeder plants it.
RARE_PAIR = "图书"

_FREQUENT = (
    "the to and a of I is that it in you for we this on be have with but not are so can just if at what do will was "
    f"about think now one like get up out all when there from would should need time work good {COMMON_WORD} test"
)
_SYLLABLES = [
    first + vowel + last
    for first in ["", *"bcdfghjklmnprstvw", "st", "pr", "ch", "th", "sh", "tr", "pl", "br"]
    for vowel in [*"aeiou", "ea", "ou"]
    for last in ["", "", "", *"nrstlmd", "ng", "ck"]
]
_OTHER_SCRIPTS = [range(0x430, 0x450), range(0x6000, 0x6800), range(0x1F600, 0x1F640)]


@cache
def _vocabulary() -> np.ndarray:
    rng = np.random.default_rng(0)
    words = _FREQUENT.split()
    for rank in range(30_000):
        if rank % 25:
            word = "".join(_SYLLABLES[i] for i in rng.integers(len(_SYLLABLES), size=rng.integers(1, 4)))
        else:
            script = _OTHER_SCRIPTS[rank // 25 % 3]
            word = "".join(chr(script[i]) for i in rng.integers(len(script), size=rng.integers(1, 6)))
        words.append(word.capitalize() if rank % 9 == 0 else word + "," if rank % 14 == 0 else word)
    return np.array(words, dtype=object)


def words(rng: random.Random, count: int, ranks: range) -> list[str]:
    """Different words from these ranks, the commoner ones more often. Rank 0 is the most common of all."""
    chosen = set[int]()
    while len(chosen) < count:
        chosen.add(int((ranks.start + 1) * ((ranks.stop + 1) / (ranks.start + 1)) ** rng.random()) - 1)
    return [_vocabulary()[rank] for rank in chosen]


def chinese(rng: random.Random) -> str:
    """One to three characters from inside a word."""
    word = rng.choice([word for word in _vocabulary() if ord(word[0]) in _OTHER_SCRIPTS[1]])
    return str(word[len(word) // 3 :][:3])


def bodies(count: int, seed: int) -> list[str]:
    """Message texts of 2 to 38 words, and about 120 characters on average."""
    rng, vocabulary = np.random.default_rng(seed), _vocabulary()
    ends = np.cumsum(rng.integers(2, 39, size=count)).tolist()
    ranks = (len(vocabulary) ** rng.random(ends[-1] if ends else 0)).astype(int) - 1
    words = vocabulary[ranks].tolist()
    return [" ".join(words[start:end]) for start, end in pairwise([0, *ends])]
