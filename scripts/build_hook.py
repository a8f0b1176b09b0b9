"""Hatch's hook: build the page, and carry it inside a wheel."""

import subprocess
import sys
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class PageHook(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        subprocess.run([sys.executable, Path(self.root, "scripts", "build_page.py")], check=True)
        if version != "editable":  # An editable install serves the checkout's own folders.
            build_data["force_include"]["static/dist"] = "exploded_app/static"
            build_data["force_include"]["templates"] = "exploded_app/templates"
