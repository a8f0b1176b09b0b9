"""Options that several commands take."""

from enum import StrEnum
from typing import Annotated

import typer

MODEL_HELP = "A preset such as gpt2 or tiny, a Hugging Face id, or a folder."


class DeviceName(StrEnum):
    auto = "auto"
    cpu = "cpu"
    cuda = "cuda"


Device = Annotated[DeviceName, typer.Option(help="auto takes a GPU if one works.")]
