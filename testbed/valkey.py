"""A real Valkey, as the bus of a cluster."""

from testbed.daemon import Daemon
from tooling.valkey import provide_valkey


class Valkey(Daemon):
    @property
    def url(self):
        return f"redis://127.0.0.1:{self.port}"

    def command(self):
        return [provide_valkey(), "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]
