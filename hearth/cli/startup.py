"""What every command that runs part of the server does first."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from hearth.settings import Settings


@contextmanager
def starting(process: str) -> Iterator["Settings"]:
    """Set up logs and yield the settings. A refusal to start becomes one sentence and exit status 1."""
    from hearth.runtime.logging import set_up_logs
    from hearth.settings import CannotStart, load_settings

    set_up_logs(process)
    try:
        yield load_settings()
    except CannotStart as refusal:
        sys.exit(str(refusal))
