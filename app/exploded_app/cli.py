"""The `exploded` command."""

import os
import sys
from io import TextIOWrapper
from typing import Annotated

# OpenBLAS reads this as NumPy loads. Its idle threads then sleep after 2²⁰ cycles, where they would
# spin for a tenth of a second on the cores that the browser is about to draw with.
os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "20")

import typer

import exploded
from exploded_app.commands import (
    block,
    collect,
    download,
    export,
    generate,
    models,
    run,
    serve,
    survey,
    train,
)
from exploded_app.commands.terminal import note

OWN_OPTIONS = ("--help", "-h", "--version")  # Any other that comes first is for `serve`.

app = typer.Typer(
    help="Run a real transformer, and see its block taken apart. With no command: serve.",
    add_completion=False,
    context_settings={"help_option_names": ["--help", "-h"]},
    pretty_exceptions_enable=False,
)

for command in (
    serve.serve,
    run.run,
    generate.generate,
    collect.collect,
    survey.survey,
    train.train,
    export.export,
    block.block,
    models.models,
    download.download,
):
    app.command()(command)


@app.callback(invoke_without_command=True)
def options(
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    if version:
        typer.echo(f"exploded {exploded.__version__}")
        raise typer.Exit


def main() -> None:
    arguments = sys.argv[1:]
    if not arguments or (arguments[0].startswith("-") and arguments[0] not in OWN_OPTIONS):
        arguments.insert(0, "serve")
    if isinstance(sys.stdout, TextIOWrapper):  # A console may lack some of a token's characters.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        sys.exit(app(arguments, prog_name="exploded", standalone_mode=False))
    except exploded.Error as error:
        note(f"exploded: {error}")
        sys.exit(1)
    except typer.TyperException as error:
        context = getattr(error, "ctx", None)
        command = context.command_path if context else "exploded"
        cause = error.format_message().rstrip(".")
        note(f"exploded: {cause}{'' if cause.endswith('?') else '.'} See {command} --help.")
        sys.exit(2)
