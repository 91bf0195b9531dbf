"""Checks of the environment and the machine."""

import os
import resource
import shutil
from difflib import get_close_matches
from pathlib import Path

from hearth.api.pages import STATIC
from hearth.doctor.finding import Finding
from hearth.serve.postgres import sizing
from hearth.serve.worker import require_disk_folder
from hearth.settings import CannotStart, Settings, variable_of

_GB = 10**9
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


def disk(folder: Path, settings: Settings, reserve_mb: int | None) -> Finding:
    """`reserve_mb` is what the private Postgres needs, if there is one yet."""
    try:
        require_disk_folder(settings)
    except CannotStart as refusal:
        return Finding("FAULT", str(refusal))
    nearest = next(path for path in (folder, *folder.parents) if os.access(path, os.F_OK))
    if not settings.disk_folder and not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        return Finding("FAULT", f"This user can't write in {nearest}: change its owner, or set HEARTH_DATA_DIR.")
    free = shutil.disk_usage(nearest).free
    if settings.database_url or "disk_reserve_mb" in settings.model_fields_set:
        reserve_mb = settings.disk_reserve_mb
    elif reserve_mb is None:
        reserve_mb = sizing.for_this_host(nearest, 1).reserve_mb
    reserve = reserve_mb * 1_000_000
    limit = f"new text is refused below {reserve / _GB:,.2f} GB"
    if free < 2 * reserve:
        verdict = f"Only {free / _GB:.2f} GB is free at {nearest}, and {limit}: make room."
        return Finding("FAULT" if free < reserve else "note", verdict)
    return Finding("ok", f"{free / _GB:,.1f} GB is free, and {limit}.")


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
