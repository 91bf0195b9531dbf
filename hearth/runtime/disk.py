"""The disk under the database. Postgres stops when it is full, so Hearth refuses new text before that."""

import shutil

from hearth.settings import Settings


def free_bytes(settings: Settings) -> int | None:
    """None when no disk is watched, as with a database on another machine."""
    return shutil.disk_usage(settings.disk_folder).free if settings.disk_folder else None


def is_low(settings: Settings) -> bool:
    free = free_bytes(settings)
    return free is not None and free < settings.disk_reserve_mb * 1_000_000
