"""Controls the time that the sending limit sees, so that no test has to race the real clock."""

from hearth.core.ids import SECOND
from testbed.postgres import sql

_LEAD_SECONDS = 24 * 60 * 60


class StoppedClock:
    """Stops the clock of every Hearth on a database, for good.

    The limit reads the time from message ids, which are microseconds and never go backwards. Once the last id is a
    day ahead, each new id is only one microsecond later than the one before.
    """

    def __init__(self, database_url):
        self._database_url = database_url
        self._set("extract(epoch from now()) * $1::bigint + $2::bigint", SECOND, _LEAD_SECONDS * SECOND)

    def advance(self, seconds):
        self._set("last_value + $1::bigint", int(seconds * SECOND))

    def _set(self, microseconds, *arguments):
        sql(self._database_url, f"select setval('last_id', ({microseconds})::bigint) from last_id", *arguments)
