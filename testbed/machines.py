"""The real programs of a deployment, each of which can be broken. Every method blocks."""

import re
import socket
import subprocess
import tempfile
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from signal import SIGCONT, SIGKILL, SIGSTOP

import psutil

from hearth.serve.child import Child
from hearth.serve.postgres.programs import find_programs
from hearth.serve.postgres.user import PostgresUser
from testbed.launcher import Hearth, wait_until
from testbed.postgres import Postgres
from tooling.nginx import provide_nginx
from tooling.steps import ROOT
from tooling.valkey import provide_valkey


def _signal(processes, signal):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.send_signal(signal)


def kill(processes):
    """Stopped first, so that none of them sees another die."""
    _signal(processes, SIGSTOP)
    _signal(processes, SIGKILL)
    wait_gone(processes)


def wait_gone(processes):
    def gone(process):
        try:
            return process.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    wait_until(lambda: all(map(gone, processes)), "processes to end")


@contextmanager
def frozen(processes):
    _signal(processes, SIGSTOP)
    try:
        yield
    finally:
        _signal(processes, SIGCONT)


def family(pid):
    return [root := psutil.Process(pid), *root.children(recursive=True)]


class Node(Hearth):
    def processes(self):
        return family(self._process.pid)

    def workers(self, kind):
        """Its `api`, `gateway` or `fanout` processes; waits out a restart."""

        def find():
            return [child for child in self._children() if kind in (child.as_dict(["cmdline"])["cmdline"] or [])]

        return wait_until(find, f"a {kind} process")


class Database(Postgres):
    @property
    def folder(self):
        return Path(self._folder.name, "postgres")

    def processes(self):
        return family(int((self.folder / "postmaster.pid").read_text().split()[0]))

    def crash(self):
        kill(self.processes())
        self.stop()

    def standby(self):
        """A streaming replica, not yet started."""
        standby = Database()
        self.folder.parent.chmod(0o711)  # Under root, the standby runs as another user, and must reach our socket.
        backup = find_programs(PostgresUser(self.folder), None) / "pg_basebackup"
        options = ["--write-recovery-conf", "--checkpoint=fast", "--no-sync"]
        subprocess.run([backup, "--dbname", self.url, "--pgdata", standby.folder, *options], check=True)
        return standby


class _Daemon:
    def __init__(self):
        self._folder = tempfile.TemporaryDirectory(prefix="hearth-")
        self.folder = Path(self._folder.name)
        self.child = None
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        with self._folder:
            self.child.stop()

    def start(self):
        self.child = Child(self.command(), cwd=self.folder, stdout=subprocess.DEVNULL)
        wait_until(self._listens, f"{type(self).__name__} to listen")

    def processes(self):
        return family(self.child.process.pid)

    def crash(self):
        kill(self.processes())
        self.child.stop()

    def _listens(self):
        assert self.child.process.poll() is None, f"{type(self).__name__} did not start."
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0


class Valkey(_Daemon):
    @property
    def url(self):
        return f"redis://127.0.0.1:{self.port}"

    def command(self):
        return [provide_valkey(), "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]

    def flush(self):
        with socket.create_connection(("127.0.0.1", self.port)) as link:
            link.sendall(b"FLUSHALL\r\n")
            assert link.recv(64) == b"+OK\r\n"


class Balancer(_Daemon):
    """nginx as docs/cluster.md sets it up, without TLS. It also tells, in `X-Nodes`, which nodes it tried."""

    def __init__(self, nodes):
        super().__init__()
        self._nodes = nodes

    def command(self):
        [site] = re.findall(r"```nginx\n(.*?)```", (ROOT / "docs/cluster.md").read_text(), re.DOTALL)
        ports = (node.port for node in self._nodes)
        site = re.sub(r"server [\d.]+:3000", lambda _: f"server 127.0.0.1:{next(ports)}", site)
        site = site.replace("listen 80;", f"listen 127.0.0.1:{self.port}; add_header X-Nodes $upstream_addr always;")
        paths = "".join(f"{kind}_temp_path .;" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
        (self.folder / "nginx.conf").write_text(
            f"daemon off; master_process off; pid pid; events {{}} http {{ access_log off; {paths} {site} }}"
        )
        return [provide_nginx(), "-p", self.folder, "-e", "errors", "-c", "nginx.conf"]


class Deployment(ExitStack):
    """One node by itself, or three behind nginx with a Valkey."""

    def __init__(self, cluster, **settings):
        super().__init__()
        self._cluster, self._settings = cluster, settings

    def __enter__(self):
        with ExitStack() as running:
            self.database = running.enter_context(Database())
            self.database_url = self.database.new_database()
            self.valkey = running.enter_context(Valkey()) if self._cluster else None
            settings = {"HEARTH_BUS_URL": self.valkey and self.valkey.url, **self._settings}
            self.nodes = [
                running.enter_context(Node(self.database_url, **settings)) for _ in range(3 if self._cluster else 1)
            ]
            self.port = (running.enter_context(Balancer(self.nodes)) if self._cluster else self.nodes[0]).port
            self.push(running.pop_all())
        return self
