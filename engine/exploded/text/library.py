"""Asking transformers, which runs in a process of its own.

There it has no torch, network or terminal, it leaves the user's own transformers as it is, and a
stranger's template that never ends can be stopped. The process ends when it has been idle a while.
"""

import atexit
import json
import os
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

WORKER = Path(__file__).with_name("worker.py")
MOST_SECONDS = {"resolve": 300.0, "render": 20.0}
# Starting takes a second. A tokenizer is resolved once, but a chat goes on.
IDLE_SECONDS = {"resolve": 20.0, "render": 900.0}


class Refused(Exception):
    """Its message is the start of transformers' own, on one line."""


class Library:
    def __init__(self) -> None:
        self.forget()

    def forget(self) -> None:
        """A forked process must not share its parent's pipes."""
        self._lock = threading.RLock()
        self._process: subprocess.Popen[bytes] | None = None
        self._timer: threading.Timer | None = None
        self._wanted_until = 0.0

    def ask(self, job: str, **arguments: Any) -> Any:
        request = json.dumps([job, MOST_SECONDS[job], arguments]).encode() + b"\n"
        with self._lock:
            try:
                answer = json.loads(self._exchange(request))
            except BaseException as error:  # After Ctrl-C, its next answer would be to this.
                self.stop()
                if isinstance(error, OSError):
                    raise Refused(f"transformers could not be run: {error.strerror}") from None
                if isinstance(error, ValueError):
                    raise Refused(f"it crashed, or took over {MOST_SECONDS[job]:g} s") from None
                raise
            self._stop_after(IDLE_SECONDS[job])
        if "fault" in answer:
            raise Refused(" ".join(answer["fault"].split())[:300].rstrip("."))
        return answer["result"]

    def stop(self) -> None:
        with self._lock:
            process, self._process = self._process, None
            if process:
                with suppress(OSError), process:
                    process.kill()

    def _exchange(self, request: bytes) -> bytes:
        if self._process is None or self._process.poll() is not None:
            self.stop()
            self._process = _start()
        assert self._process.stdin and self._process.stdout
        self._process.stdin.write(request)
        self._process.stdin.flush()
        return self._process.stdout.readline()

    def _stop_after(self, seconds: float) -> None:
        if self._timer:
            self._timer.cancel()
        self._wanted_until = max(self._wanted_until, time.monotonic() + seconds)
        self._timer = threading.Timer(self._wanted_until - time.monotonic(), self.stop)
        self._timer.daemon = True
        self._timer.start()


def _start() -> subprocess.Popen[bytes]:
    settings = {
        "PYTHONPATH": os.pathsep.join(str(each) for each in sys.path if Path(each).is_absolute()),
        "HF_HUB_OFFLINE": "1",
        "HF_HUB_DISABLE_TELEMETRY": "1",
        "OPENBLAS_NUM_THREADS": "1",
    }
    return subprocess.Popen(
        [sys.executable, "-P", WORKER],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=os.environ | settings,
        start_new_session=True,  # Ctrl-C is for us.
    )


LIBRARY = Library()
atexit.register(LIBRARY.stop)
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=LIBRARY.forget)
