"""The `exploded` command."""

import os
import sys
from typing import Annotated

# OpenBLAS reads this as NumPy loads. Its idle threads then sleep after 2²⁰ cycles, where they would
# spin for a tenth of a second on the cores that the browser is about to draw with.
os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "20")

import typer

import exploded
from exploded_app.commands import download, serve

app = typer.Typer(
    help="Run a real transformer, and see its block taken apart. With no command: serve.",
    add_completion=False,
    pretty_exceptions_enable=False,
)

for command in (serve.serve, download.download):
    app.command()(command)


@app.callback(invoke_without_command=True)
def options(version: Annotated[bool, typer.Option("--version", help="Print it.")] = False) -> None:
    if version:
        typer.echo(f"exploded {exploded.__version__}")
        raise typer.Exit


def main() -> None:
    arguments = sys.argv[1:]
    if not arguments or (arguments[0].startswith("-") and arguments[0] not in OWN_OPTIONS):
        arguments.insert(0, "serve")
    try:
        app(arguments, prog_name="exploded")
    except exploded.Error as error:
        sys.exit(f"exploded: {error}")


OWN_OPTIONS = ("--help", "--version")
