"""The scripts in webui/test/, which run the web app's store in Node."""

import subprocess
from pathlib import Path

WEBUI = Path(__file__).parents[1] / "webui"


def bundle(name: str) -> Path:
    # The bundle goes inside node_modules, so that Node finds the packages that it imports.
    folder = WEBUI / "node_modules/.cache" / name
    build = ["npx", "vite", "build", "--ssr", f"test/{name}.ts", "--outDir", str(folder), "--logLevel", "error"]
    subprocess.run(build, cwd=WEBUI, check=True)
    return folder / f"{name}.js"
