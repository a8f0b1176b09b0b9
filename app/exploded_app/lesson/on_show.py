"""A view holds only what it shows. A test holds this to `lesson/on_show.ts`, which saves views."""

from exploded_app.lesson.pair_links import read_pairs, write_pairs
from exploded_app.models.training_ids import step_in

PLACE = ("lesson", "slide", "tour", "before_tour", "before_experiment")
COUNTING = ("number_type", "context_length", "batch_size")
COMPARISON = ("sheet", "compare", "aspect", "topic", *COUNTING)  # It covers all else.
# So does Learn. A model that is a step of a run keeps these, for the way back.
LEARNING = (
    *("training", "own_text", "steps", "step", "letters", "drawn_heads", "overlaid"),
    *("weight", "weight_cell"),
)
RUN = ("prompt", "target", "ids", "source_ids", "spans", "edits", "writers", "pair", "hidden")
PAIRS = ("word", "rival", "pairs")
SWEEP = (
    *("sweep", "sweep_values", "sweep_window", "sweep_to", "sweep_measure"),
    *("sweep_edited", "swept"),
)


def is_design(id: str) -> bool:
    return id.partition("?")[0] == "design"


def sweep_patches(fields: dict[str, str]) -> bool:
    if fields.get("sweep_values") in ("patch", "zero", "mean", "noise"):
        return fields["sweep_values"] == "patch"
    return fields.get("sweep") != "ablate_heads"


def on_show(fields: dict[str, str]) -> dict[str, str]:
    if fields.get("sheet") == "compare":
        return {name: value for name, value in fields.items() if name in COMPARISON}
    unseen = _hidden(fields)
    if fields.get("sheet") == "learn":
        unseen |= fields.keys() - {"sheet", *LEARNING}
    kept = {name: value for name, value in fields.items() if name not in unseen}
    if "pairs" in kept and (gone := unseen & {"source", "word", "rival"}):
        pairs = read_pairs(kept["pairs"])
        kept["pairs"] = write_pairs([{n: v for n, v in p.items() if n not in gone} for p in pairs])
    return kept


def _hidden(fields: dict[str, str]) -> set[str]:
    """The page keeps these while their panels are closed."""
    get, designed = fields.get, is_design(fields.get("model", ""))
    # A blueprint has no tools. The page saves a run with its prompt.
    runs = not designed and fields.keys() & {"prompt", "ids", "source_ids", "swept"}
    tool = get("tool") if runs and get("mode") == "edit" else None
    tracing, why = get("mode") == "trace", get("trace") == "word"
    by = get("by", "cut") if get("whole") == "on" else None
    patches = tool == "patch" or (tool == "sweep" and sweep_patches(fields))
    across = get("from_baseline") == "on" and bool(get("baseline"))
    learns = get("sheet") == "learn"
    shown = {
        PLACE: False,
        (*LEARNING, "slowly"): learns or bool(step_in(get("model", ""))),
        ("own_text",): get("training" if learns else "model", "").startswith("text-"),
        COMPARISON[1:]: False,
        RUN: not designed,
        ("source_ids",): "prompt" not in fields,
        ("writers",): "ids" in fields,
        ("from",): designed and get("sheet") == "design",
        SWEEP: tool == "sweep",
        PAIRS: tool == "sweep" or by == "circuit",
        ("edges",): by == "circuit",
        ("word", "rival"): by == "circuit" or get("sweep_measure") not in ("loss", "kl"),
        ("baseline",): not designed,
        ("from_baseline",): patches and across,
        ("source",): by in ("patch", "circuit") or (patches and not across),
        ("by", "count", "thread"): by is not None,
        ("walk", "terms", "slice"): tracing and not why,
        ("toward", "against"): (tracing and why)
        or get("threads") == "effect"
        or get("plates") in ("gradient", "product")
        or by in ("cut", "patch"),
        ("built", "text", "tokenizer"): get("tab") == "pieces",
        ("words", "sum"): get("tab") == "meanings",
        ("track",): not tracing
        and get("mode") not in ("edit", "baseline")
        and get("tab") == "lens",
    }
    return {name for names, is_shown in shown.items() if not is_shown for name in names}
