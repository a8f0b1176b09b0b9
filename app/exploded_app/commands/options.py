"""Options that several commands take."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

MODEL_HELP = "A preset such as gpt2 or tiny, a Hugging Face id (with any @revision), or a folder."


class DeviceName(StrEnum):
    auto = "auto"
    cpu = "cpu"
    cuda = "cuda"


Device = Annotated[DeviceName, typer.Option(help="auto takes a GPU if one works.")]
ModelName = Annotated[str, typer.Option("--model", "-m", metavar="NAME", help=MODEL_HELP)]
Json = Annotated[bool, typer.Option("--json", help="Print JSON, for a script.")]
Surveys = Annotated[
    list[Path] | None,
    typer.Option(
        "--survey", metavar="FILE", help="From `exploded survey`, for a --model. Repeatable."
    ),
]
Only = Annotated[
    list[str] | None,
    typer.Option(metavar="GLOB", help="Write only the intermediates that match. Repeatable."),
]
