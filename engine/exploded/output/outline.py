"""A run as a table: its tokens, its edits, what it predicts, and its parts."""

from collections.abc import Sequence

from exploded.analysis.sampling import candidates, choices
from exploded.basics.errors import Error
from exploded.basics.visible import visible
from exploded.basics.wording import plural
from exploded.edits import Edit
from exploded.graph.indexing import spell_index
from exploded.models.outline import Outline, grouped, shape_cells, visible_name
from exploded.models.run import CoreRun
from exploded.text.tokens import Token

MOST_TOKENS = 32
MOST_EDITS = 6


def outline_of(run: CoreRun) -> Outline:
    facts = [("source", _tokens(run.source_tokens))] if run.source_ids else []
    facts.append(("target" if run.source_ids else "tokens", _tokens(run.tokens)))
    if run.edits:
        edits = [_edit(run, edit) for edit in run.edits]
        if len(edits) > MOST_EDITS:
            edits[MOST_EDITS:] = [f"and {len(edits) - MOST_EDITS:,} more"]
        facts.append(("edits", edits))
    if "logits" in run:
        facts.append((_heading(run), _likeliest(run)))
    reach = f", as far as {run.last_block.name}" if run.last_block else ""
    return Outline(
        f"Run of {visible_name(run.model.name)} on {plural(len(run.ids), 'token')}{reach}",
        facts,
        ("part", "shape", "axes"),
        [
            (heading, [(name, *shape_cells(part, run.shape(part.name))) for part, name in parts])
            for heading, parts in grouped(run.model.graph, run.names)
        ],
    )


def _heading(run: CoreRun) -> str:
    task = run.model.spec.task
    if task in ("masked_token", "token_label"):
        return f"at {run.answer_position}"
    return "label" if task == "text_label" else "next"


def _likeliest(run: CoreRun) -> list[str]:
    try:
        top = candidates(choices(run), run.model, 5)
    except Error as error:
        return [str(error)]
    if run.model.spec.chances == "none":
        return [f"{visible(each.text)} {each.logit:.3g}" for each in top]
    return [f"{visible(each.text)} {each.probability:.1%}" for each in top]


def _edit(run: CoreRun, edit: Edit) -> str:
    index = spell_index(edit.short_index(run))
    return f"{edit.kind} {edit.name}{f'[{index}]' if index else ''}"


def _tokens(tokens: Sequence[Token]) -> list[str]:
    half, left_out = MOST_TOKENS // 2, len(tokens) - MOST_TOKENS
    if left_out <= 0:
        return [visible(token.text) for token in tokens]
    return [*_tokens(tokens[:half]), f"… {left_out:,} more …", *_tokens(tokens[-half:])]
