from typing import Annotated

import typer

from exploded_app.commands.options import MODEL_HELP, Device, DeviceName, Surveys


def serve(
    model: Annotated[
        list[str] | None,
        typer.Option(
            "--model",
            "-m",
            help=f"{MODEL_HELP} Repeat it for more. The page opens on the first.",
            show_default="gpt2",
        ),
    ] = None,
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 8765,
    device: Device = DeviceName.auto,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Do not open the page.")] = False,
    token: Annotated[
        str | None,
        typer.Option(
            envvar="EXPLODED_TOKEN",
            help="The access token. One is made up if others can reach the server.",
        ),
    ] = None,
    allow_host: Annotated[
        list[str] | None, typer.Option(help="A name that a proxy in front serves. Repeatable.")
    ] = None,
    memory: Annotated[
        float | None,
        typer.Option(
            min=0.001,
            max=1e6,
            help="GB for models, runs and answers. The process needs up to 0.4 more.",
            show_default="three quarters of the machine's, or the container's",
        ),
    ] = None,
    survey: Surveys = None,
) -> None:
    """Start the server and open the page."""
    from exploded_app import launch  # The web stack is slow to import.

    budget = int(memory * 10**9) if memory and memory > 0 else None
    launch.serve(
        model or [],
        host,
        port,
        device.value,
        not no_browser,
        token,
        allow_host or [],
        budget,
        surveys=survey or [],
    )
