"""The `exploded` command."""

import os
import sys
from enum import StrEnum
from typing import Annotated

# OpenBLAS reads this as NumPy loads. Its idle threads then sleep after 2²⁰ cycles, where they would
# spin for a tenth of a second on the cores that the browser is about to draw with.
os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "20")

import typer

import exploded

app = typer.Typer(
    help="Run a real transformer, and see its block taken apart. With no command: serve.",
    add_completion=False,
    pretty_exceptions_enable=False,
)

MODEL_HELP = "A preset such as gpt2 or tiny, a Hugging Face id, or a folder."


class DeviceName(StrEnum):
    auto = "auto"
    cpu = "cpu"
    cuda = "cuda"


@app.command()
def serve(
    model: Annotated[
        list[str] | None,
        typer.Option(
            help=f"{MODEL_HELP} Repeat it for more. The page opens on the first.",
            show_default="gpt2",
        ),
    ] = None,
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 8765,
    device: Annotated[
        DeviceName, typer.Option(help="auto takes a GPU if one works.")
    ] = DeviceName.auto,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Do not open the page.")] = False,
) -> None:
    """Start the server and open the page."""
    # A transfer over Xet cannot be cancelled from the page, and a plain one can.
    os.environ["HF_HUB_DISABLE_XET"] = "1"
    from exploded_app import launch  # The web stack is slow to import.

    launch.serve(model or [], host, port, device.value, open_browser=not no_browser)


@app.command()
def download(model: Annotated[str, typer.Argument(help=MODEL_HELP)]) -> None:
    """Fetch a model's config, tokenizer and weights ahead of time."""
    folder = exploded.download(model)
    typer.echo(f"{model} is in {folder}" if folder else f"{model} is built in.")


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
