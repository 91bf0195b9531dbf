"""Checks of the environment and the machine."""

import os
import resource
import shutil
from difflib import get_close_matches
from pathlib import Path

from hearth.api.pages import STATIC
from hearth.doctor.finding import Finding
from hearth.settings import Settings, variable_of

_GB = 10**9
_MIN_FREE = _GB // 2
_AMPLE_FREE = 3 * _GB  # Postgres's write-ahead log alone may take 2 GB.
_AMPLE_FILES = 16_384


def variables(settings: Settings) -> Finding:
    known = [variable_of(field) for field in Settings.model_fields]
    for name in sorted(os.environ):
        meant = get_close_matches(name.removeprefix("HEARTH_"), [k.removeprefix("HEARTH_") for k in known], 1, 0.8)
        if name.startswith("HEARTH_") and name not in known and meant:
            return Finding("note", f"Hearth ignores {name}: did you mean {variable_of(meant[0].lower())}?")
    if settings.operator_key is None:
        return Finding("note", "They are valid. For /ops and /metrics, set HEARTH_OPERATOR_KEY.")
    return Finding("ok", f"They are valid, and sign-up is {settings.signup}.")


def disk(folder: Path) -> Finding:
    nearest = next(path for path in (folder, *folder.parents) if os.access(path, os.F_OK))
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        return Finding("FAULT", f"This user can't write in {nearest}: change its owner, or set HEARTH_DATA_DIR.")
    free = shutil.disk_usage(nearest).free
    if free < _AMPLE_FREE:
        verdict = f"Only {free / _GB:.1f} GB is free at {nearest}, and Postgres stops on a full disk: make room."
        return Finding("FAULT" if free < _MIN_FREE else "note", verdict)
    return Finding("ok", f"{free / _GB:,.0f} GB is free.")


def file_limit() -> Finding:
    """Checks the hard limit, since Hearth raises the soft one itself."""
    _, hard_limit = resource.getrlimit(resource.RLIMIT_NOFILE)
    if hard_limit == resource.RLIM_INFINITY:
        return Finding("ok", "There is no limit.")
    if hard_limit < _AMPLE_FILES:
        return Finding("note", f"Fewer than {hard_limit:,} sockets can be open: raise `ulimit -Hn`, or LimitNOFILE.")
    return Finding("ok", f"A process may have {hard_limit:,}, and each socket takes one.")


def web_app() -> Finding:
    if (STATIC / "index.html").is_file():
        return Finding("ok", "It is built.")
    return Finding("FAULT", "It is not built: start Hearth with `bin/run`, or install Hearth's wheel.")
