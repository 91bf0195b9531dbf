"""The real programs of a deployment, with the ways to break each. Every method blocks."""

import re
import socket
import subprocess
from contextlib import ExitStack
from pathlib import Path

from hearth.serve.postgres.programs import find_programs
from hearth.serve.postgres.user import PostgresUser
from testbed.launcher import Hearth, wait_until
from testbed.postgres import Postgres
from testbed.valkey import Valkey
from tests.faults.cable import Cable
from tests.harness.nginx import Nginx
from tests.harness.processes import children_of_kind, kill, process_tree
from tooling.steps import ROOT


class Node(Hearth):
    def processes(self):
        return process_tree(self._process.pid)

    def workers(self, kind):
        """Its `api`, `gateway` or `fanout` processes. If one is being restarted, this waits for it."""
        return wait_until(lambda: children_of_kind(self.supervisor(), kind), f"a {kind} process")


class Database(Postgres):
    @property
    def folder(self):
        return Path(self._folder.name, "postgres")

    def processes(self):
        return process_tree(int((self.folder / "postmaster.pid").read_text().split()[0]))

    def crash(self):
        kill(self.processes())
        self.stop()

    def standby(self):
        """A streaming replica, not yet started."""
        standby = Database()
        self.folder.parent.chmod(0o711)  # Under root, the standby runs as another user, and must reach our socket.
        options = ["--write-recovery-conf", "--checkpoint=fast", "--no-sync"]
        self.run("pg_basebackup", "--dbname", self.url, "--pgdata", standby.folder, *options)
        return standby

    def restore(self, database_url):
        """Back that database up, restore it here, and return the copy's URL."""
        copy = self.new_database()
        self.run("psql", "-v", "ON_ERROR_STOP=1", copy, input=self.run("pg_dump", database_url))
        return copy

    def run(self, program, *arguments, **options):
        programs = find_programs(PostgresUser(self.folder), None)
        return subprocess.check_output([programs / program, *arguments], **options)


class Bus(Valkey):
    def processes(self):
        return process_tree(self.child.process.pid)

    def crash(self):
        kill(self.processes())
        self.child.stop()

    def flush(self):
        with socket.create_connection(("127.0.0.1", self.port)) as connection:
            connection.sendall(b"FLUSHALL\r\n")
            assert connection.recv(64) == b"+OK\r\n"


class Balancer(Nginx):
    """nginx as docs/cluster.md sets it up, without TLS. Each answer's `X-Nodes` header lists the nodes it tried."""

    def __init__(self, nodes):
        super().__init__()
        self._nodes = nodes

    def site(self):
        [site] = re.findall(r"```nginx\n(.*?)```", (ROOT / "docs/cluster.md").read_text(), re.DOTALL)
        ports = (node.port for node in self._nodes)
        site = re.sub(r"server [\d.]+:3000", lambda _: f"server 127.0.0.1:{next(ports)}", site)
        return site.replace("listen 80;", f"listen 127.0.0.1:{self.port}; add_header X-Nodes $upstream_addr always;")


class Deployment(ExitStack):
    """One node by itself, or three behind nginx with a Valkey. Each node has its own cable to Postgres."""

    def __init__(self, cluster, gateways=1, **settings):
        super().__init__()
        self._cluster, self._settings = cluster, {"HEARTH_GATEWAYS": gateways, **settings}
        self._size = 3 if cluster else 1
        self.gateways = gateways * self._size

    def __enter__(self):
        with ExitStack() as running:
            self.database = running.enter_context(Database())
            self.database_url = self.database.new_database()
            self.valkey = running.enter_context(Bus()) if self._cluster else None
            settings = {"HEARTH_BUS_URL": self.valkey and self.valkey.url, **self._settings}
            self.cables = [running.enter_context(Cable(self.database_url)) for _ in range(self._size)]
            self.nodes = [running.enter_context(Node(cable.url, **settings)) for cable in self.cables]
            self.port = (running.enter_context(Balancer(self.nodes)) if self._cluster else self.nodes[0]).port
            self.push(running.pop_all())
        return self
