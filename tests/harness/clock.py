"""Controls the time that the sending limit sees, so that no test has to race the real clock."""

from hearth.core.ids import SECOND
from testbed.postgres import sql


class StoppedClock:
    """Stops the allowances' clock in every Hearth on a database, for good."""

    def __init__(self, database_url):
        self._database_url = database_url
        [(self._now,)] = sql(database_url, "select microseconds_now()")
        self.advance(0)

    def advance(self, seconds):
        self._now += round(seconds * SECOND)
        sql(self._database_url, f"create or replace function microseconds_now() returns bigint return {self._now}")
