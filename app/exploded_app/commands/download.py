from typing import Annotated

import typer

import exploded
from exploded_app.commands.options import MODEL_HELP


def download(model: Annotated[str, typer.Argument(help=MODEL_HELP)]) -> None:
    """Fetch a model's config, tokenizer and weights ahead of time."""
    folder = exploded.download(model)
    typer.echo(f"{model} is in {folder}" if folder else f"{model} is built in.")
