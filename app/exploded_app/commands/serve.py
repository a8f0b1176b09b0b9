import os
from typing import Annotated

import typer

from exploded_app.commands.options import MODEL_HELP, Device, DeviceName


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
    device: Device = DeviceName.auto,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Do not open the page.")] = False,
) -> None:
    """Start the server and open the page."""
    # A transfer over Xet cannot be cancelled from the page, and a plain one can.
    os.environ["HF_HUB_DISABLE_XET"] = "1"
    from exploded_app import launch  # The web stack is slow to import.

    launch.serve(model or [], host, port, device.value, open_browser=not no_browser)
