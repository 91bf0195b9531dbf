"""Databases as providers hand them out."""

import os
import shutil
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pytest
import trustme

from testbed.daemon import Daemon
from testbed.postgres import sql
from tests.harness.commands import refusal
from tests.harness.world import open_world
from tooling.pgbouncer import provide_pgbouncer


class PgBouncer(Daemon):
    """In session mode, before one database. It ends TLS too, with a certificate for localhost."""

    def __init__(self, database_url):
        super().__init__()
        self._target = urlsplit(database_url)
        self.authority = self.folder / "authority.pem"

    def command(self):
        if not (program := provide_pgbouncer()):
            pytest.skip("needs PgBouncer")
        [host], authority = parse_qs(self._target.query)["host"], trustme.CA()
        authority.cert_pem.write_to_path(self.authority)
        authority.issue_cert("localhost").private_key_and_cert_chain_pem.write_to_path(self.folder / "own.pem")
        (self.folder / "pgbouncer.ini").write_text(
            f"[databases]\nchat = host={host} dbname={self._target.path[1:]} user=hearth\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {self.port}\nunix_socket_dir =\nauth_type = any\n"
            "pool_mode = session\ndefault_pool_size = 60\n"
            "client_tls_sslmode = allow\nclient_tls_key_file = own.pem\nclient_tls_cert_file = own.pem\n"
        )
        if os.geteuid() == 0:  # It won't run as root, and only Postgres's user may reach the socket.
            owner = Path(host).owner()
            shutil.chown(self.folder, owner)
            Path(host).parent.chmod(0o711)
            program = [*program, "--user", owner]
        return [*program, "--quiet", "pgbouncer.ini"]


async def assert_delivers(hearth):
    async with open_world(hearth) as world:
        ana = await world.person("ana")
        general = (await ana.new_server()).general
        socket = await ana.connect()
        assert await ana.send(general) == (await socket.event()).message


async def test_pgbouncer_in_session_mode_with_a_providers_parameters(postgres, launch):
    query = "sslmode=verify-full&sslrootcert=system&channel_binding=prefer&connect_timeout=10&keepalives=1"
    with PgBouncer(postgres.new_database()) as pooler:
        url, trusting = f"postgresql://hearth@localhost:{pooler.port}/chat?{query}", {"SSL_CERT_FILE": pooler.authority}
        assert "certificate verify failed" in refusal("create-agent", "dice", DATABASE_URL=url)
        other_name = url.replace("localhost", "127.0.0.1").replace("verify-full", "require")
        assert "mismatch" in refusal("create-agent", "dice", DATABASE_URL=other_name, **trusting)
        hearth = launch(url, **trusting)
        await assert_delivers(hearth)
        hearth.stop()


@pytest.mark.parametrize("parameter", ["channel_binding=require", "connect_timeout=soon", "schema=public"])
def test_a_parameter_that_cannot_be_honoured_is_named(postgres, parameter):
    sentence = refusal("create-agent", "dice", DATABASE_URL=f"{postgres.url}&{parameter}")
    assert parameter.partition("=")[0] in sentence
    assert "can't reach" not in sentence


async def test_a_user_who_may_not_read_the_position_of_the_write_ahead_log(postgres, launch):
    url = postgres.new_database()
    sql(url, "create user tenant")
    sql(url, "grant all on schema public to tenant")
    sql(url, "revoke execute on function pg_current_wal_lsn, pg_control_system from public")
    await assert_delivers(launch(url.replace("user=hearth", "user=tenant")))
