"""Bundle static/src into static/dist, unless the bundle is already up to date.

`scripts/run`, `scripts/build-page` and the wheel's build hook all run this file, with `deno` on
PATH.
"""

import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from filelock import FileLock

STATIC = Path(__file__).resolve().parents[1] / "static"
DIST = STATIC / "dist"
MODULES = STATIC / "node_modules"
STAMP = DIST / ".sources"


def fingerprint() -> str:
    """A hash of everything that the bundle is made from."""
    digest = hashlib.sha256()
    sources = sorted(path for path in (STATIC / "src").rglob("*") if path.is_file())
    for path in [Path(__file__), STATIC / "deno.json", STATIC / "deno.lock", *sources]:
        digest.update(path.name.encode() + path.read_bytes())
    return digest.hexdigest()


def bundle(out: Path) -> None:
    command = ["deno", "bundle", "--quiet", "--platform=browser", "--minify", "--code-splitting"]
    command += ["--sourcemap=external", f"--outdir={out}", "src/main.tsx"]
    command += ["--external", "*.woff2", "*.woff"]  # deno has no loader for fonts.
    # Without the system's certificates, downloads fail behind a company proxy.
    environment = {"DENO_TLS_CA_STORE": "system,mozilla", **os.environ}
    if subprocess.run(command, cwd=STATIC, env=environment).returncode:
        sys.exit("The page could not be built: see deno's message above.")


def copy_fonts(out: Path) -> None:
    """Put the files that @fontsource's stylesheets name where those stylesheets look for them."""
    for sheet in out.glob("*.css"):
        for name in re.findall(r"files/[\w-]+\.woff2?", sheet.read_text("utf-8")):
            [font] = MODULES.glob(f"@fontsource*/*/{name}")
            (out / name).parent.mkdir(exist_ok=True)
            shutil.copyfile(font, out / name)


def write_notices(out: Path) -> None:
    """Trade the source maps for the licence of each package that they show to be in the bundle."""
    packages = set()
    for source_map in list(out.glob("*.map")):
        for source in json.loads(source_map.read_bytes())["sources"]:
            if match := re.search(
                r"node_modules/(\.deno/[^/]+/node_modules/(@[^/]+/)?[^/]+)", source
            ):
                packages.add(MODULES / match[1])
        source_map.unlink()
    notices = []
    for package in sorted(packages):
        about = json.loads((package / "package.json").read_bytes())
        licence = min(package.glob("[Ll][Ii][Cc][Ee][Nn]*")).read_text("utf-8")
        notices.append(f"===== {about['name']} {about['version']} =====\n\n{licence.strip()}\n")
    (out / "licenses.txt").write_text("\n\n".join(notices), "utf-8")


def publish(out: Path) -> None:
    """Replace dist file by file, so that a running server never sends half of one."""
    fresh = {path.relative_to(out) for path in out.rglob("*") if path.is_file()}
    for name in fresh:
        (DIST / name).parent.mkdir(parents=True, exist_ok=True)
        (out / name).replace(DIST / name)
    for path in list(DIST.rglob("*")):
        if path.is_file() and path.relative_to(DIST) not in fresh:
            path.unlink()


def main() -> None:
    MODULES.mkdir(exist_ok=True)
    with FileLock(MODULES / ".build.lock"):
        sources = fingerprint()
        if STAMP.exists() and STAMP.read_text() == sources:
            return
        print("Building the page", file=sys.stderr)
        with tempfile.TemporaryDirectory(prefix=".build-", dir=STATIC) as folder:
            out = Path(folder)
            bundle(out)
            copy_fonts(out)
            write_notices(out)
            publish(out)
        STAMP.write_text(sources)


if __name__ == "__main__":
    main()
