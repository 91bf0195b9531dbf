"""A real nginx, as a single process that writes only in its own folder."""

import grp
import os

from testbed.daemon import Daemon
from tooling.nginx import provide_nginx


class Nginx(Daemon):
    def site(self):
        """The contents of the `http` block, which must listen on `self.port`."""
        raise NotImplementedError

    def command(self):
        # Under root, nginx looks up its workers' group even if it has no workers, and Debian lacks the default one.
        user = f"user root {grp.getgrgid(0).gr_name};" if os.geteuid() == 0 else ""
        paths = " ".join(f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
        (self.folder / "nginx.conf").write_text(f"""
            {user} daemon off; master_process off; pid pid; error_log stderr crit;
            events {{}}
            http {{ access_log off; {paths} {self.site()} }}
        """)
        return [provide_nginx(), "-p", self.folder, "-e", "stderr", "-c", "nginx.conf"]
