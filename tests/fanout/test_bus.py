import traceback
from contextlib import closing
from functools import partial

import pytest
import trio
import trustme
from coredis.exceptions import RedisError

from hearth.db.connection import DbConnection
from hearth.fanout import bus
from hearth.fanout.follower import Follower
from hearth.log.entries import COLUMNS
from testbed.postgres import sql
from testbed.valkey import Valkey
from tests.harness.in_process import on_postgres
from tests.harness.world import eventually, open_world


class Taken(list):
    take = list.extend

    def lose_position(self):
        pass


class WatchedFollower(Follower):
    first_offer = None

    def offer(self, entries):
        self.first_offer = self.first_offer or entries
        super().offer(entries)


@on_postgres
async def test_a_follower_takes_what_the_bus_brings_without_reading_postgres(launch):
    taken = Taken()
    follower = WatchedFollower(taken)

    async def talk_until_the_bus_is_up(owner, channel):
        await owner.send(channel)
        return follower.first_offer

    with Valkey() as valkey:
        hearth = launch(HEARTH_BUS_URL=valkey.url)
        with closing(await DbConnection.open(hearth.database_url)) as db:
            await follower.check(db)
        async with open_world(hearth) as world, trio.open_nursery() as listening:
            listening.start_soon(bus.listen, valkey.url, follower)
            owner = await world.agent()
            offer = await eventually(partial(talk_until_the_bus_is_up, owner, (await owner.new_server()).general))
            listening.cancel_scope.cancel()

    first, last = offer[0][0], offer[-1][0]
    follower.position = first - 1
    await follower.advance(db=None, until=last)
    logged = f"select {COLUMNS} from log where position between $1 and $2 order by position"
    # The fields up to the payload, since `sql` leaves the JSON of the last one undecoded.
    assert [entry[:-1] for entry in taken] == [tuple(row)[:-1] for row in sql(hearth.database_url, logged, first, last)]


class GuardedValkey(Valkey):
    """It has a password, and speaks only TLS, with a certificate for localhost."""

    def command(self):
        authority = trustme.CA()
        authority.cert_pem.write_to_path(self.folder / "authority.pem")
        authority.issue_cert("localhost").private_key_and_cert_chain_pem.write_to_path(self.folder / "own.pem")
        tls = f"--port 0 --tls-port {self.port} --tls-cert-file own.pem --tls-key-file own.pem --tls-auth-clients no"
        return [*super().command(), *tls.split(), "--requirepass", "a/b@c"]


async def test_the_bus_decodes_its_password_and_gives_it_only_to_the_host_that_it_names():
    async def ping(host):
        url = f"rediss://:a%2Fb%40c@{host}:{valkey.port}?ssl_ca_certs={valkey.folder}/authority.pem"
        async with bus.client(url) as client:
            return await client.ping()

    with GuardedValkey() as valkey:
        assert await ping("localhost") == b"PONG"
        with pytest.raises((RedisError, OSError, ExceptionGroup)) as refused:
            await ping("127.0.0.1")
    assert "mismatch" in "".join(traceback.format_exception(refused.value))
