"""Bundle static/src into static/dist, unless the bundle is already up to date.

`scripts/run`, `scripts/build-page` and the wheel's build hook all run this file.
"""

import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

from filelock import FileLock

STATIC = Path(__file__).resolve().parents[1] / "static"
CHARTS = STATIC.parent / "engine" / "exploded" / "plot" / "templates"  # Python fills them too.
DIST = STATIC / "dist"
MODULES = STATIC / "node_modules"
STAMP = DIST / ".sources"
OLDEST = "safari17.6,ios17.6,firefox128,chrome133"


def fingerprint() -> str:
    """A hash of everything that the bundle is made from."""
    digest = hashlib.sha256()
    sources = sorted(path for path in (STATIC / "src").rglob("*") if path.is_file())
    sources += sorted(CHARTS.glob("*.json"))
    for path in [Path(__file__), STATIC / "deno.json", STATIC / "deno.lock", *sources]:
        digest.update(path.name.encode() + path.read_bytes())
    return digest.hexdigest()


def deno(*arguments: str) -> None:
    # deno is beside this Python, except in pip's isolated build, which puts it on PATH.
    places = [str(Path(sys.executable).parent), *os.get_exec_path()]
    program = shutil.which("deno", path=os.pathsep.join(places)) or "deno"
    # Without the system's certificates, downloads fail behind a company proxy.
    environment = {"DENO_TLS_CA_STORE": "system,mozilla", **os.environ}
    if subprocess.run([program, *arguments], cwd=STATIC, env=environment).returncode:
        sys.exit("The page could not be built: see deno's message above.")


def bundle(out: Path) -> None:
    options = ["--platform=browser", "--minify", "--code-splitting", f"--outdir={out}"]
    fonts = ["--external", "*.woff2", "*.woff"]  # deno has no loader for them.
    deno("bundle", "--quiet", *options, "src/main.tsx", *fonts)


def adapt(out: Path) -> None:
    """`deno bundle` takes no target, so esbuild adds the prefixes and lowers the syntax."""
    options = [f"--target={OLDEST}", "--minify", "--log-level=warning", "--allow-overwrite"]
    files = [str(path) for path in out.iterdir()]
    deno("run", "--quiet", "--allow-all", "for-browsers", *options, f"--outdir={out}", *files)
    # It misses this one: before 26.2, Safari drops an underline that has a style or a colour.
    for sheet in out.glob("*.css"):
        rule = r"(?<=[{;])text-decoration:[^;}]*"
        sheet.write_text(re.sub(rule, r"\g<0>;-webkit-\g<0>", sheet.read_text("utf-8")), "utf-8")


def copy_fonts(out: Path) -> None:
    """Put the files that @fontsource's stylesheets name where those stylesheets look for them."""
    for sheet in out.glob("*.css"):
        for name in re.findall(r"files/[\w-]+\.woff2?", sheet.read_text("utf-8")):
            [font] = MODULES.glob(f"@fontsource*/*/{name}")
            (out / name).parent.mkdir(exist_ok=True)
            shutil.copyfile(font, out / name)


def notices(modules: Path, names: Iterable[str]) -> Iterator[str]:
    """The licence of each of these packages, and of everything that they depend on."""
    for name in names:
        if name.startswith("@types/"):  # Types never reach the bundle.
            continue
        package = (modules / name).resolve()
        about = json.loads((package / "package.json").read_bytes())
        licence = min(package.glob("[Ll][Ii][Cc][Ee][Nn]*")).read_text("utf-8").strip()
        yield f"===== {name} {about['version']} =====\n\n{licence}\n"
        yield from notices(package.parents[name.count("/")], about.get("dependencies", {}))


def write_notices(out: Path) -> None:
    imports = json.loads((STATIC / "deno.json").read_bytes())["imports"]
    names = [name for name, target in imports.items() if target.startswith(f"npm:{name}@")]
    (out / "licenses.txt").write_text("\n\n".join(sorted(set(notices(MODULES, names)))), "utf-8")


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
        with tempfile.TemporaryDirectory(prefix=".build-", dir=MODULES) as folder:
            out = Path(folder)
            bundle(out)
            adapt(out)
            copy_fonts(out)
            write_notices(out)
            publish(out)
        STAMP.write_text(sources)


if __name__ == "__main__":
    main()
