"""Ids are microseconds on the database's clock."""

from datetime import UTC, datetime, timedelta

SECOND = 1_000_000

_START = datetime.fromtimestamp(0, UTC)


def time_of(id: int) -> datetime:
    return _START + timedelta(microseconds=id)


def id_at(time: datetime) -> int:
    return (time - _START) // timedelta(microseconds=1)
