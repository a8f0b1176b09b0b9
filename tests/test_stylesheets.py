"""The cascade's order is written down in one place."""

import re
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[1] / "static" / "src"


def test_main_css_lists_every_stylesheet_once():
    listed = re.findall(r'@import "\./(.+)";', (SOURCE / "main.css").read_text("utf-8"))
    sheets = [path.relative_to(SOURCE).as_posix() for path in SOURCE.rglob("*.css")]
    assert sorted([*listed, "main.css"]) == sorted(sheets)


def test_no_component_imports_a_stylesheet():
    importers = [
        path.name
        for path in SOURCE.rglob("*.ts*")
        if re.search(r'^import ".+\.css"', path.read_text("utf-8"), re.MULTILINE)
    ]
    assert importers == ["main.tsx"]
