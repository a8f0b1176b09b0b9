import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated

import typer

import exploded
from exploded import Error, Model, Survey
from exploded.hosting import in_units, path_of, plural
from exploded.hosting import surveys as engine
from exploded_app.commands import prompt_files
from exploded_app.commands.options import Device, DeviceName, ModelName
from exploded_app.commands.terminal import note, progress

FILES_HELP = (
    "Running text, JSON Lines or a table; - is standard input. With none, the model writes."
)
ROW_BY_ROW = (*prompt_files.JSON_LINES, *prompt_files.TABLES)


def survey(
    files: Annotated[list[Path] | None, typer.Argument(help=FILES_HELP)] = None,
    model: ModelName = "gpt2",
    output: Annotated[
        Path, typer.Option("--output", "-o", help="The file. A survey that is in it resumes.")
    ] = Path("survey.npz"),
    column: prompt_files.Column = None,
    length: Annotated[
        int | None, typer.Option(help="Tokens in a passage.", show_default=str(engine.LENGTH))
    ] = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster.")
    ] = None,
    merge: Annotated[
        bool, typer.Option("--merge", help="The files are surveys, to be made into one.")
    ] = False,
    device: Device = DeviceName.auto,
) -> None:
    """Find what each unit and head responds to in some text, and fit a lens on it.

    For example: exploded survey book.txt -m gpt2 -o book.npz
    """
    output, paths = path_of(output), [path_of(path) for path in files or []]
    engine.file.check_replaceable(output)
    if merge and (len(paths) < 2 or column or length or scheduler):
        raise Error("--merge takes two surveys or more, and no --column, --length or --scheduler.")
    if merge and output.exists() and output.resolve() not in map(Path.resolve, paths):
        raise Error(f"{output} is there already. Name it among the files, or give -o another name.")
    loaded = exploded.load(model, device.value)
    if merge:
        made = Survey.open(paths[0], loaded)
        for path in paths[1:]:
            made = made.merged(Survey.open(path, loaded))
        made.save(output)
    else:
        made = _surveyed(loaded, Texts(paths, column), output, length, scheduler)
    size = in_units(output.stat().st_size)
    note(f"Saved a survey of {plural(made.tokens, 'token')} in {output} ({size}).")
    note(made.why_no_lens or "It has a fitted lens.")


class Texts:
    """It can be read again, unless it is piped."""

    def __init__(self, paths: list[Path], column: str | None) -> None:
        self.paths, self.column, self.place = paths, column, ""

    def __iter__(self) -> Iterator[engine.Text]:
        for path in self.paths:
            self.place = str(path)
            if self.column or path.suffix.lower() in ROW_BY_ROW:
                for line, prompt in prompt_files.prompts_in(path, self.column):
                    self.place = f"{path}, line {line}"
                    yield prompt
            else:
                yield from engine.stretches(_without_last_space(prompt_files.lines_in(path)))


def _without_last_space(lines: Iterable[str]) -> Iterator[str]:
    """Editors differ in how they end a file."""
    space = ""
    for line in lines:
        if words := line.rstrip():
            yield space + words
            space = ""
        space += line[len(words) :]


def _surveyed(
    model: Model, texts: Texts, output: Path, length: int | None, scheduler: str | None
) -> Survey:
    length = engine.blank(model, length).length
    is_piped = any(str(path) == "-" or path.is_fifo() for path in texts.paths)
    try:
        total = engine.count_tokens(model, texts, length) if texts.paths and not is_piped else 0
        with progress("Surveying", "token") as advance:
            return model.survey(
                texts if texts.paths else None,
                path=output,
                length=length,
                scheduler=scheduler,
                progress=lambda done, of: advance(done, of or total),
            )
    except Error as error:
        raise Error(re.sub(r"^texts\[\d+\]", lambda _: texts.place, str(error))) from None
    except KeyboardInterrupt:
        if output.exists():
            note(f"Stopped. The same command goes on from what is in {output}.")
        raise
