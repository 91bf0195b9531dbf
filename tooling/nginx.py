"""An nginx for the tests of the shipped proxy configuration and of a cluster."""

import os
import shutil
import sys

from hearth.serve import conda
from tooling.steps import ROOT, run, say

_OWN_NGINX = ROOT / ".tools" / "nginx"


def provide_nginx() -> str:
    """The machine's, or else conda-forge's: installing Debian's package would also start a web server on port 80."""
    if found := shutil.which("nginx", path=os.pathsep.join([*os.get_exec_path(), "/usr/sbin"])):
        return found
    if not (_OWN_NGINX / conda.COMPLETE).exists():
        say("Installing nginx from conda-forge")
        run(sys.executable, "-P", conda.__file__, "nginx", _OWN_NGINX)
    return str(_OWN_NGINX / "sbin" / "nginx")
