"""The `exploded` command, run inside the tests' process."""

import io
import sys
from contextlib import redirect_stderr, redirect_stdout
from typing import NamedTuple
from unittest.mock import patch

import pytest

from exploded_app import cli


class Result(NamedTuple):
    status: int
    out: str
    err: str


def exploded(*arguments, stdin=b""):
    out, err = io.StringIO(), io.StringIO()
    with (
        patch.object(sys, "argv", ["exploded", *map(str, arguments)]),
        patch.object(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin))),
        redirect_stdout(out),
        redirect_stderr(err),
        pytest.raises(SystemExit) as stop,
    ):
        cli.main()
    return Result(stop.value.code or 0, out.getvalue(), err.getvalue())
