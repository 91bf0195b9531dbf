"""The Bloom filters of the search index. Import this where it is used: on a small host, it loads numpy only then."""

import numpy as np
from numpy.typing import NDArray

from hearth.models.text import folded

# The hashing and these sizes are part of the stored format.
SIGNATURE_BYTES = 3968  # With this size, two chunks fit in one of Postgres's 8 KB pages.
_PROBES = {2: 3, 3: 2, 4: 2, 7: 2, 11: 3}  # Bits set for a run, by its length. A search may be one pair.
# Longer runs count only with a space in the middle. That is few bits, and they rule out a rare phrase of common words.
_SHORT = 4

_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


def bits_of(text: str) -> NDArray[np.uint64]:
    """The bits that are set in the signature of any chunk that contains `text`, as `folded` compares it."""
    points = np.frombuffer(folded(text).encode("utf-32-le"), np.uint32).astype(np.uint64)
    runs, found = points, []
    for length in range(2, max(_PROBES) + 1):
        runs = hashed = runs[:-1] * _MULTIPLIER + points[length - 1 :]
        if length > _SHORT:
            hashed = runs[points[length // 2 :][: len(runs)] == ord(" ")]
        for _ in range(_PROBES.get(length, 0)):
            hashed = (hashed ^ (hashed >> np.uint64(29))) * _MULTIPLIER
            found.append(hashed >> np.uint64(32))
    bits: NDArray[np.uint64] = np.concatenate(found) * np.uint64(SIGNATURE_BYTES * 8) >> np.uint64(32)
    return bits


def signature_of(text: str, earlier: bytes = bytes(SIGNATURE_BYTES)) -> bytes:
    """The bits of `text`, added to those of an `earlier` signature."""
    bits = np.zeros(SIGNATURE_BYTES * 8, np.bool_)
    bits[bits_of(text)] = True
    packed = np.packbits(bits, bitorder="little")  # As Postgres's get_bit counts them.
    return (packed | np.frombuffer(earlier, np.uint8)).tobytes()
