import re
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import httpx
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from hearth.cli import main
from tests.harness.processes import environment

ROOT = Path(__file__).parents[2]


def test_the_wheel_serves_the_web_app_outside_the_checkout(launch, tmp_path, monkeypatch):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True)
    [wheel] = tmp_path.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(tmp_path / "installed")
    monkeypatch.chdir(tmp_path)
    hearth = launch(PYTHONPATH=tmp_path / "installed")
    with httpx.Client(base_url=hearth.url, trust_env=False) as browser:
        script = re.search(r'<script[^>]* src="([^"]+)"', browser.get("/").text)[1]
        assert "javascript" in browser.get(script).headers["Content-Type"]


def test_the_lock_file_covers_every_requirement():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    lock = (ROOT / "requirements.lock").read_text()
    locked = re.findall(r"^([\w.-]+)==(\S+)", lock, re.MULTILINE)
    for wanted in map(Requirement, project["project"]["dependencies"] + project["dependency-groups"]["dev"]):
        versions = [version for name, version in locked if name == canonicalize_name(wanted.name)]
        assert any(version in wanted.specifier for version in versions), f"{wanted} is not locked: run bin/lock."


def test_lock_files_name_no_addresses():
    assert "://" not in (ROOT / "requirements.lock").read_text()
    assert '"resolved"' not in (ROOT / "webui" / "package-lock.json").read_text()


def test_the_procfile_names_real_commands_with_the_web_process_first():
    lines = (ROOT / "Procfile").read_text().splitlines()
    assert lines[0] == "web: hearth api"
    assert {line.split()[2] for line in lines} <= set(main.commands)


def test_help_loads_none_of_the_server():
    command = [sys.executable, "-X", "importtime", "-m", "hearth", "--help"]
    result = subprocess.run(command, env=environment(), capture_output=True, text=True, check=True)
    assert "serve" in result.stdout
    assert not {"trio", "pydantic", "asyncpg"} & set(result.stderr.split())
