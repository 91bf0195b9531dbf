"""Hatch's build hook: puts the built web app, the migrations and the examples into the wheel."""

import sys
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class WheelHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":  # An editable install reads them from the checkout.
            return
        sys.path.insert(0, self.root)
        from tooling.webui import build_webui

        build_webui()
        build_data["artifacts"].append("/hearth/api/static/")
        build_data["force_include"] |= {folder: f"hearth/{folder}" for folder in ("migrations", "examples")}
