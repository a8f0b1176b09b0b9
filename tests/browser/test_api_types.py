import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def test_the_pages_types_are_those_of_the_server(tmp_path):
    fresh = tmp_path / "schema.d.ts"
    subprocess.run(["sh", ROOT / "scripts" / "api-types", fresh], check=True)
    committed = ROOT / "static" / "src" / "api" / "schema.d.ts"
    assert committed.read_text("utf-8") == fresh.read_text("utf-8"), "Run scripts/api-types."
