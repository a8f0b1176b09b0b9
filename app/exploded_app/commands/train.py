from contextlib import closing
from dataclasses import asdict
from enum import StrEnum
from math import log
from pathlib import Path
from typing import Annotated

import typer

import exploded
from exploded import Error, Step
from exploded.hosting import training
from exploded.hosting.training import Milestone, Settings, TrainingPoint
from exploded_app.commands.options import Json
from exploded_app.commands.prompt_files import lines_in
from exploded_app.commands.terminal import note, quoted, say, say_json

ROW = "{:>6}  {:>7}  {:>8}  {:>8}  {:>9}  {}"
ROLES = {"previous": "a previous-token head", "induction": "an induction head"}


class Task(StrEnum):
    repeat = "repeat"
    sort = "sort"
    text = "text"


def train(
    task: Annotated[
        Task | None, typer.Argument(help="repeat, sort or text.", show_default="repeat, or text")
    ] = None,
    text: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Your own text. - is standard input.")
    ] = None,
    blocks: Annotated[int, typer.Option(help="From 1 to 4.")] = Settings.blocks,
    heads: Annotated[int, typer.Option(help="1, 2, 4 or 8.")] = Settings.heads,
    learning_rate: Annotated[float, typer.Option(help="AdamW's.")] = Settings.learning_rate,
    seed: Annotated[int, typer.Option(help="It picks the weights and batches.")] = Settings.seed,
    steps: Annotated[int | None, typer.Option(help="How many.", show_default="the task's")] = None,
    save: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="For exploded, or transformers, to load.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Train a small Llama from random weights: to continue a repeat, to sort, or on your text.

    For example: exploded train repeat --save repeater
    """
    task = task or (Task.text if text else Task.repeat)
    if (task is Task.text) != bool(text):
        raise Error("The task text needs --text FILE, and the other tasks take none.")
    made = exploded.train(
        task.value,
        text=_read(text) if text else None,
        blocks=blocks,
        heads=heads,
        learning_rate=learning_rate,
        seed=seed,
        steps=steps,
    )
    if save:
        training.destination(save)
    milestones: list[Milestone] = []
    for step in made:
        point = training.point(step)
        milestones += (new := training.reached(point, milestones))
        if as_json:
            say_json({**asdict(point), "milestones": new})
        else:
            _print(step, point, new)
        if point.loss is None:
            raise training.Diverged(step.training, step.number)
    if save:
        note(f"Saved step {step.number:,} in {step.save(save)}. Open it: exploded --model {save}")


def _print(step: Step, point: TrainingPoint, milestones: list[Milestone]) -> None:
    if not step.number:
        letters = step.model.spec.vocabulary
        note(
            f"{step.training.task.title}: {step.model.parameters:,} parameters. A guess among its "
            f"{letters:,} letters has a loss of {log(letters):.3f}."
        )
        say(ROW.format("step", "loss", "held out", "previous", "induction", "").rstrip())
    if (
        point.previous
        and point.induction
        and (milestones or not step.number % training.SAMPLE_EVERY)
    ):
        losses = (f"{loss:.3f}" for loss in (point.loss, point.held_out_loss))
        best = (f"{max(map(max, scores)):.2f}" for scores in (point.previous, point.induction))
        news = [f"{each.block}.{each.head} is {ROLES[each.role]}" for each in milestones]
        news += [quoted(point.sample)] if point.sample else []
        say(ROW.format(step.number, *losses, *best, "; ".join(news)).rstrip())


def _read(path: Path) -> str:
    kept, letters = [], 0
    with closing(lines_in(path)) as lines:
        for line in lines:
            kept.append(line)
            if (letters := letters + len(line)) > 2 * training.MOST_TEXT:  # Accents may be apart.
                raise Error(f"{path} has over {training.MOST_TEXT:,} letters, the limit. Cut it.")
    return "".join(kept)
