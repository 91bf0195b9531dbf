"""nginx with the shipped configuration. Only its addresses and its certificate are replaced."""

import grp
import os
import re
import socket
import ssl
from contextlib import contextmanager, suppress

import trustme

from hearth.serve.child import Child
from testbed.launcher import wait_until
from tooling.nginx import provide_nginx
from tooling.steps import ROOT

_MAIN = """
{user} daemon off; master_process off; pid {folder}/pid; error_log stderr warn;
events {{}}
http {{ access_log off; {temporary} {site} }}
"""


@contextmanager
def nginx(folder, hearth_port, http_port, https_port):
    """Yields a TLS context that trusts its certificate, whose authority is also in `folder / "ca.pem"`."""
    authority, tls = trustme.CA(), ssl.create_default_context()
    certificate = authority.issue_cert("127.0.0.1")
    certificate.cert_chain_pems[0].write_to_path(folder / "fullchain.pem")
    certificate.private_key_pem.write_to_path(folder / "privkey.pem")
    authority.cert_pem.write_to_path(folder / "ca.pem")
    authority.configure_trust(tls)

    site = (ROOT / "deploy" / "nginx.conf").read_text()
    for shipped, here in {
        r"listen \[::\].*": "",
        "listen 80": f"listen 127.0.0.1:{http_port}",
        "listen 443": f"listen 127.0.0.1:{https_port}",
        ":3000": f":{hearth_port}",
        "/etc/letsencrypt/live/chat.example.org": str(folder),
    }.items():
        site, count = re.subn(shipped, here, site)
        assert count, shipped
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    temporary = " ".join(f"{kind}_temp_path {folder}/{kind};" for kind in kinds)
    # Under root it looks up its default group, which Debian lacks, even with no workers to run as that.
    user = f"user root {grp.getgrgid(0).gr_name};" if os.geteuid() == 0 else ""
    (folder / "nginx.conf").write_text(_MAIN.format(user=user, folder=folder, temporary=temporary, site=site))

    def is_listening():
        assert child.process.poll() is None, "nginx did not start."
        with suppress(OSError), socket.create_connection(("127.0.0.1", https_port)):
            return True

    with Child([provide_nginx(), "-e", "stderr", "-c", folder / "nginx.conf"]) as child:
        wait_until(is_listening, "nginx")
        yield tls
