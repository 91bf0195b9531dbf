"""A Valkey for the tests of a cluster."""

import shutil
import sys
from pathlib import Path

from hearth.serve import conda
from tooling.steps import ROOT, run, say

_OWN = ROOT / ".tools" / "valkey"


def provide_valkey() -> Path:
    """The server on PATH, or else conda-forge's."""
    if found := shutil.which("valkey-server"):
        return Path(found)
    if not (_OWN / conda.COMPLETE).exists():
        say("Installing Valkey from conda-forge")
        run(sys.executable, "-P", conda.__file__, "valkey-server >=8", _OWN)
    return _OWN / "bin" / "valkey-server"
