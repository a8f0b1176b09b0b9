"""Set up .venv, then do one job in it: `python scripts/launch.py JOB [ARGS]`.

This runs before anything is installed, so it uses the standard library alone, and only syntax that
an old Python can read for long enough to say that it is too old.
"""

import hashlib
import os
import platform
import re
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
VENV = ROOT / ".venv"
BIN = VENV / ("Scripts" if os.name == "nt" else "bin")
PYTHON = BIN / "python"
OLDEST_PYTHON = (3, 11)
CHROMIUMS = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
# Each program that the other browsers' tests run, and its Debian package.
BROWSERS = {"firefox-esr": "firefox-esr", "WebKitWebDriver": "webkit2gtk-driver", "Xvfb": "xvfb"}
SOFTWARE_WEBGL = ("libegl1", "libgl1-mesa-dri")
GPU_EXTRAS = ("gpu", "gpu13")


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def call(*command: "str | Path", cwd: Path = ROOT) -> None:
    subprocess.run([str(word) for word in command], cwd=cwd, check=True)


def create_venv() -> None:
    """Make .venv and put uv in it, which installs the rest."""
    if shutil.which("uv", path=str(BIN)) and shutil.which("python", path=str(BIN)):
        return
    if sys.version_info < OLDEST_PYTHON:
        sys.exit(
            f"exploded needs Python 3.11 or newer, and {sys.executable} is "
            f"{platform.python_version()}. Install a newer one (https://www.python.org/downloads/) "
            f"and start with it once, for example: python3.13 {' '.join(sys.argv)}"
        )
    say(f"Setting up {VENV}")
    call(sys.executable, "-m", "venv", VENV)
    call(PYTHON, "-m", "pip", "install", "--quiet", "--constraint", "constraints.txt", "uv")


def stamp(name: str) -> Path:
    return VENV / f".installed-{name}"


def install(name: str, *requirements: str) -> None:
    """Install at the pinned versions, unless that is done and nothing has changed since."""
    recipe = [(ROOT / file).read_bytes() for file in ("pyproject.toml", "constraints.txt")]
    digest = hashlib.sha256(b"".join([bytes(ROOT), *recipe])).hexdigest()
    if stamp(name).exists() and stamp(name).read_text() == digest:
        return
    pins = ["--constraints", "constraints.txt", "--build-constraints", "constraints.txt"]
    call(BIN / "uv", "pip", "install", "--python", VENV, *pins, *requirements)
    stamp(name).write_text(digest)


def ask_driver(*options: str) -> str:
    return subprocess.run(["nvidia-smi", *options], capture_output=True, text=True).stdout


def gpu_extra() -> "str | None":
    """The extra whose CuPy suits this machine's NVIDIA driver, if it has one."""
    if not shutil.which("nvidia-smi"):
        return None
    found = re.search(r"CUDA (?:UMD )?Version\s*:\s*(\d+)", ask_driver())
    if not found or int(found[1]) < 12:
        say("Not installing CuPy: nvidia-smi shows no working driver for CUDA 12 or newer.")
        return None
    # CUDA 13 left out the cards before Turing (7.5), though their last driver reports it.
    cards = re.findall(r"\d+\.\d+", ask_driver("--query-gpu=compute_cap", "--format=csv,noheader"))
    return "gpu13" if int(found[1]) >= 13 and all(float(card) >= 7.5 for card in cards) else "gpu"


def install_cupy() -> None:
    # The two CuPys overwrite each other, and a newer driver still runs the one already chosen.
    extra = next((name for name in GPU_EXTRAS if stamp(name).exists()), None) or gpu_extra()
    if not extra:
        return
    if not stamp(extra).exists():
        say("Found an NVIDIA driver: installing CuPy and its CUDA libraries (1 to 2 GB).")
    try:
        install(extra, "--editable", f".[{extra}]")
    except subprocess.CalledProcessError:
        say("CuPy could not be installed; going on without it. `--device cpu` skips this step.")


def apt_install(*packages: str) -> bool:
    """Only as root on Debian, as in a bare container."""
    root = sys.platform == "linux" and os.geteuid() == 0
    if not (root and platform.freedesktop_os_release()["ID"] == "debian"):
        return False
    call("apt-get", "update", "-qq")
    call("apt-get", "install", "-qq", "--yes", "--no-install-recommends", *packages)
    return True


def install_chromium() -> None:
    """The headless shell opens a page in a third of the time that the whole browser takes."""
    # A bare container lacks the libraries that Playwright's build needs; apt brings them.
    if not shutil.which(CHROMIUMS[0]):
        apt_install(CHROMIUMS[0])
    if not any(map(shutil.which, CHROMIUMS)):
        say("There is no Chromium on PATH: getting one for the browser tests.")
        call(PYTHON, "-m", "playwright", "install", "chromium")


def install_other_browsers() -> None:
    """Where that cannot be done, their tests are skipped."""
    missing = [package for program, package in BROWSERS.items() if not shutil.which(program)]
    if missing:
        apt_install(*missing, *SOFTWARE_WEBGL)


def build_page(args: "list[str]") -> None:
    call(PYTHON, "scripts/build_page.py")


def run(args: "list[str]") -> None:
    build_page([])
    if not re.search(r"--device[ =]cpu\b", " ".join(args)):
        install_cupy()
    command = [str(BIN / "exploded"), *args]
    if os.name == "nt":  # There, exec returns to the prompt while the server is still running.
        sys.exit(subprocess.call(command))
    os.execv(command[0], command)


def test(args: "list[str]") -> None:
    build_page([])
    install("dev", "--group", "dev")
    install_cupy()
    install_chromium()
    install_other_browsers()
    if not (shutil.which("curl") or apt_install("curl")):
        sys.exit("The tests run the manual's curl examples. Install curl.")
    if not args:
        call(PYTHON, "tests/descriptions.py")
        call(BIN / "deno", "test", cwd=ROOT / "static")
    call(PYTHON, "-m", "pytest", *(args or ["-n", "2", "--dist", "worksteal"]))


def benchmark(args: "list[str]") -> None:
    """In an environment of its own, because torch's CUDA libraries can conflict with CuPy's."""
    build_page([])
    install_chromium()
    python = ROOT / ".venv-reference" / BIN.name / "python"
    if not shutil.which(python):
        call(PYTHON, "-m", "venv", "--upgrade-deps", python.parents[1])
    call(python, "-m", "pip", "install", "--quiet", "--editable", ".", "--group", "reference")
    if args in (["screen"], ["features"], ["paths"]):
        call(python, f"benchmarks/{args[0]}.py")
    else:
        call(python, "benchmarks/compare.py", *args)


def main() -> None:
    jobs = {"run": run, "test": test, "build-page": build_page, "benchmark": benchmark}
    if len(sys.argv) < 2 or sys.argv[1] not in jobs:
        sys.exit(f"Usage: python {sys.argv[0]} {'|'.join(jobs)} [ARGS]")
    os.environ.setdefault("UV_SYSTEM_CERTS", "1")  # Or downloads fail behind a company proxy.
    try:
        create_venv()
        install("exploded", "--editable", ".", "--group", "build")
        jobs[sys.argv[1]](sys.argv[2:])
    except subprocess.CalledProcessError as error:
        say(f"Failed: {' '.join(error.cmd)}")
        sys.exit(error.returncode)
    except KeyboardInterrupt:
        sys.exit(130)


if __name__ == "__main__":
    main()
