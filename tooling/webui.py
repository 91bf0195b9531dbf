"""Building the web app, with the machine's Node or else conda-forge's."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from hearth.serve import conda
from tooling.steps import ROOT, run, say, when_changed

WEBUI = ROOT / "webui"
STATIC = ROOT / "hearth" / "api" / "static"
_MODULES = WEBUI / "node_modules"
_OWN_NODE = ROOT / ".tools" / "node"


def install_webui_packages() -> None:
    """Also puts a suitable Node on this process's PATH."""

    def install() -> None:
        say("Installing the web app's packages")
        run("npm", "ci", "--include=dev", "--no-audit", "--no-fund", cwd=WEBUI)

    _provide_node()
    when_changed([WEBUI / "package.json", WEBUI / "package-lock.json"], _MODULES / ".installed.stamp", install)


def build_webui() -> None:
    def build() -> None:
        say("Building the web app")
        run("npm", "run", "build", cwd=WEBUI)

    install_webui_packages()
    when_changed([*_sources(), STATIC / "index.html"], _MODULES / ".built.stamp", build)


def _sources() -> list[Path]:
    entries = [entry for entry in WEBUI.iterdir() if entry != _MODULES]
    entries += [ROOT / "docs" / f"{page}.md" for page in ("first-bot", "api", "webhooks")]  # /docs holds these.
    return entries + [file for entry in entries for file in entry.rglob("*")]


def _provide_node() -> None:
    if _node_suits_vite():
        return
    if not (_OWN_NODE / conda.COMPLETE).exists():
        say("Installing Node from conda-forge")
        run(sys.executable, "-P", conda.__file__, "nodejs 24.*", _OWN_NODE)
    os.environ["PATH"] = os.pathsep.join([str(_OWN_NODE / "bin"), *os.get_exec_path()])


def _node_suits_vite() -> bool:
    if not (shutil.which("node") and shutil.which("npm")):
        return False
    answer = subprocess.run(["node", "--version"], capture_output=True, text=True)
    if answer.returncode:
        return False
    version = tuple(int(part) for part in answer.stdout.removeprefix("v").split(".")[:2])
    return (20, 19) <= version < (21, 0) or version >= (22, 12)
