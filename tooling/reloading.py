"""`bin/dev`: Vite on PORT, in front of a Hearth on the next port that restarts when its code changes."""

import os
import signal
import site
import subprocess
import sys
import sysconfig
from contextlib import suppress

from tooling.packages import PYTHON, install_packages
from tooling.steps import ROOT, say
from tooling.webui import WEBUI, install_webui_packages


def develop() -> None:
    install_packages(dev=True)
    install_webui_packages()
    # These imports need the packages that were installed just above.
    site.addsitedir(sysconfig.get_path("purelib"))
    import watchfiles

    from hearth.serve.child import Child

    port = int(os.environ.get("PORT") or 3000)
    url = f"http://127.0.0.1:{port}"
    vite_environment = os.environ | {"PORT": str(port), "HEARTH_URL": f"http://127.0.0.1:{port + 1}"}
    # It has its own data folder, so that an unfinished migration can't touch a real community's.
    defaults = {"HEARTH_DATA_DIR": str(ROOT / ".tools" / "dev-data"), "HEARTH_PUBLIC_URL": url}
    environment = defaults | dict(os.environ) | {"PORT": str(port + 1)}
    server_code = watchfiles.PythonFilter(extra_extensions=[".sql"])
    changes = watchfiles.watch(
        ROOT / "hearth", ROOT / "migrations", watch_filter=server_code, rust_timeout=500, yield_on_timeout=True
    )
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), Child(["node_modules/.bin/vite"], cwd=WEBUI, env=vite_environment) as vite:
        while True:
            say(f"Starting Hearth behind {url}")
            with Child([PYTHON, "-m", "hearth", "serve"], env=environment, stdout=subprocess.DEVNULL):
                while not next(changes):
                    if vite.process.poll() is not None:
                        sys.exit("Vite stopped; its own message is above.")
