"""What both searches leave out before they read a text: other homes, and texts that Postgres can tell won't match."""

import re
from collections.abc import Collection

from hearth.core.access.viewer import Viewer

_ASCII_RUNS = re.compile(r"[\x01-\x7f]+")

# In a SQL_ASCII database, `length` counts bytes, and so tells nothing.
MAY_NOT_BE_ASCII = "(octet_length(body) > length(body) or (select getdatabaseencoding() = 'SQL_ASCII'))"


def homes(viewer: Viewer, server_id: int | None) -> Collection[int] | None:
    """The homes that a search is limited to, if any."""
    if server_id is None:
        return viewer.server_ids
    return [server_id] if viewer.reaches(server_id) else []


def longest_ascii(*texts: str) -> str:
    return max((run for text in texts for run in _ASCII_RUNS.findall(text)), key=len, default="")


def has_ascii(run: str) -> str:
    """SQL for whether a body has this run of lower-case ASCII, which is all that Postgres can fold in every locale."""
    return f'strpos(lower(body collate "C"), {run}) > 0'
