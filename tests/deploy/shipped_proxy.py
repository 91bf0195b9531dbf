"""nginx with the shipped configuration. Only its addresses and its certificate are replaced."""

import re
import ssl

import trustme

from testbed.ports import reserve_port
from tests.harness.nginx import Nginx
from tooling.steps import ROOT


class ShippedProxy(Nginx):
    """Serves HTTPS on `port`. The TLS context `tls` trusts its certificate, whose authority is in `authority_file`."""

    def __init__(self, hearth_port):
        super().__init__()
        self._hearth_port = hearth_port
        self.http_port = reserve_port()
        self.url = f"https://127.0.0.1:{self.port}"
        self.tls, self.authority_file = ssl.create_default_context(), self.folder / "ca.pem"
        authority = trustme.CA()
        authority.cert_pem.write_to_path(self.authority_file)
        authority.configure_trust(self.tls)
        certificate = authority.issue_cert("127.0.0.1")
        certificate.cert_chain_pems[0].write_to_path(self.folder / "fullchain.pem")
        certificate.private_key_pem.write_to_path(self.folder / "privkey.pem")

    def site(self):
        site = (ROOT / "deploy" / "nginx.conf").read_text()
        for shipped, here in {
            r"listen \[::\].*": "",
            ":3000": f":{self._hearth_port}",
            "listen 80": f"listen 127.0.0.1:{self.http_port}",
            "listen 443": f"listen 127.0.0.1:{self.port}",
            "/etc/letsencrypt/live/chat.example.org": str(self.folder),
        }.items():
            site, count = re.subn(shipped, here, site)
            assert count, shipped
        return site


class LoggingProxy(ShippedProxy):
    """As if its operator had turned both logs on."""

    def site(self):
        logs = f"access_log {self.folder}/access.log; error_log {self.folder}/error.log warn;"
        return re.sub(r"(?m)^    access_log off;", logs, super().site())
