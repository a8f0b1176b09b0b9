"""What the REST API takes and gives. The page's types are generated from these."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, JsonValue, StrictInt

from exploded import Candidate, Counts, Spec, Token
from exploded.analysis import sweeps
from exploded.analysis.prediction import Histogram, Ranked
from exploded.analysis.vocabulary import Scored
from exploded.hosting import StopReason
from exploded.hosting.checker import Stretch
from exploded.hosting.description import (
    Design,
    PartDescription,
    Size,
    StackDescription,
    WorkedCount,
)

MOST_EDITS = 256


class Posted(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class Problem(BaseModel):
    detail: str = Field(description="The cause, and the way out.")


class Health(BaseModel):
    version: str
    device: Literal["cpu", "cuda"]
    device_name: str = Field(description="Such as `NumPy` or `CuPy on NVIDIA H100`.")
    device_reason: str | None = Field(description="Why `auto` did not take a GPU.")


class Progress(BaseModel):
    done: int = Field(description="Bytes so far.")
    total: int | None = Field(description="Bytes in all, once the hub has said.")


class ModelSummary(BaseModel):
    id: str
    name: str
    family: str = Field(description="Its kind: GPT-2, Llama, T5, BERT, Experts or Other.")
    note: str | None
    parameters: int
    prompt: str = Field(description="A prompt to open on.")
    target: str | None = Field(description="A target to open on, if the model has an encoder.")
    tasks: dict[str, str] = Field(description="By name, the prefixes that tell it what to do.")
    state: Literal["ready", "absent", "downloading", "failed", "unpublished"] = Field(
        description="Only `ready` models run. `unpublished` ones have no weights to get."
    )
    progress: Progress | None = Field(description="While `downloading`.")
    failure: str | None = Field(description="Why it `failed`.")
    hub_id: str | None
    chat: bool = Field(description="Whether it is best asked in its chat template.")
    gated: bool = Field(description="Its publisher asks for an accepted licence and a login.")
    download_bytes: int | None = Field(description="About how much there is to fetch.")
    relative: str | None = Field(
        description="A small model of the same design that anyone can run."
    )
    nearest: str | None = Field(description="Its `relative`, or else the most alike of its kind.")
    shape: str = Field(description="Models with the same can be compared, and patched across.")
    revision: str | None = Field(description="Which save answers, once it has been loaded.")
    changed: bool = Field(description="Its files have been written since. `reload` takes them.")


class Models(BaseModel):
    default: str = Field(description="The model that the server was started with.")
    can_add: bool = Field(description="Whether a client may add a model by its Hugging Face id.")
    models: list[ModelSummary]
    folders: dict[str, str] = Field(
        default={}, description="The path of each local model, by id. A shared server gives none."
    )


class HubModel(Posted):
    id: str = Field(max_length=1000, description="`owner/name`, or the address of its page.")


class ModelDescription(ModelSummary):
    spec: Spec
    labels: list[str] = Field(description="A classifier's, by id. Otherwise empty.")
    chances: Literal["softmax", "sigmoid", "none"] = Field(
        description="How logits become probabilities: together, one by one, or not at all."
    )
    mask_token: str | None = Field(
        description="What to type for a gap, if the model fills gaps and its files are here."
    )
    takes_pair: bool = Field(description="Whether a prompt may have a `pair`.")
    counts: Counts
    worked_counts: list[WorkedCount] = Field(description="Each count, with its formula.")
    symbols: list[Size] = Field(description="The sizes in those formulas.")
    design: Design = Field(description="The choices for `GET /api/design` that come nearest.")
    design_leaves_out: list[str] = Field(description="What that design lacks of this model.")
    sizes: dict[str, int] = Field(description="Of each axis that does not count tokens.")
    stacks: list[StackDescription]
    parts: list[PartDescription]
    attentions: list[str] = Field(description="The rows of head roles and of head sweeps.")
    buffer: list[Stretch] = Field(description="The packed block's layout. Empty for other models.")


class Prompt(Posted):
    """Give one of `prompt`, `messages` and `ids`."""

    prompt: str | None = None
    pair: str | None = Field(default=None, description="A second sentence, for an encoder.")
    messages: list[dict[str, JsonValue]] | None = Field(
        default=None,
        min_length=1,
        description="A chat, run in the model's template. Each has a `role` and a `content`.",
    )
    ids: list[StrictInt] | None = None
    target: str | list[StrictInt] | None = Field(
        default=None,
        description="An encoder-decoder's decoder reads this: text after the start token, or ids.",
    )
    bos: bool | None = Field(
        default=None,
        description="Start with the BOS token or not. By default, as the tokenizer does.",
    )
    chat: bool = Field(default=False, description="Wrap the text in the model's chat template.")


MOST_WINDOW = 1024
RECEIVERS = (
    "Path patching: the only parts that an edit reaches, each a name and any index, with `;` "
    "between them: `logits`, or `blocks.9.attn.q :,[6,9];blocks.10.attn.q :,0`."
)


class EditRecipe(Posted):
    kind: Literal[
        "zero", "scale", "set", "add", "patch", "steer", "mean", "noise", "ban", "force"
    ] = Field(
        description="`patch` puts in the same slice of `source`. `steer` adds `value` times the "
        "answer position of `source` less that of `baseline`. In a router's scores, `ban` switches "
        "experts off, and `force` has them chosen. `mean` puts in the mean over the tokens of "
        "`source`, and `noise` adds noise `value` times as wide as its values. For those two, "
        "`source` is by default the unedited run."
    )
    name: str
    index: str = Field(default="", description="As in NumPy: `:,6`.")
    value: float | list[Any] | None = Field(default=None, description="A number, or nested lists.")
    source: Prompt | None = None
    baseline: Prompt | None = None
    model: str | None = Field(
        default=None,
        description="For a patch: another model of the same shape to take it from. That runs the "
        "token ids of `source`, or with none, the run's own.",
    )
    at: int | None = Field(
        default=None,
        description="For a patch of one token: the position to read in `source`, if another.",
    )
    seed: int | None = Field(default=None, ge=0, description="For noise. By default, 0.")
    to: str | None = Field(default=None, description=RECEIVERS)
    length: int | None = Field(
        default=None,
        ge=1,
        le=2**20,
        description="The length of `tokens` when the edit was made, if it has grown since. A "
        "negative position, and a patch's extent, count from there.",
    )
    held: str | None = Field(
        default=None,
        description="In place of a value: the handle of an edit that was made in the server's own "
        "Python process, as a notebook's are.",
    )


class Recipe(Prompt):
    model: str
    positions: bool = Field(default=True, description="`false` takes the positions away.")
    edits: list[EditRecipe] = Field(
        default=[], max_length=MOST_EDITS, description="Applied in order."
    )


class Generation(Recipe):
    max_tokens: int = Field(default=20, ge=1, le=8192)
    temperature: float = Field(default=1, description="0 always takes the likeliest token.")
    top_k: int | None = None
    top_p: float = 1
    seed: int | None = Field(default=None, ge=0)


class PairRecipe(Prompt):
    source: Prompt | None = Field(default=None, description="Where patches come from.")
    toward: int | str | None = Field(
        default=None, description="A token's or a label's id, or its text. For `answer` alone."
    )
    against: int | str | None = None


class SweepRecipe(Posted):
    """One edit at a time: in each block, at each place on one axis."""

    model: str
    kind: str = Field(
        max_length=200,
        description="`patch_heads`, `ablate_heads`, `patch_stream`, or a part: `blocks.*.attn.q`.",
    )
    over: str | None = Field(
        default=None, max_length=40, description="An axis. By default heads, units, or else tokens."
    )
    values: sweeps.Values | None = Field(default=None, description="For a part, `patch`.")
    token: int | None = Field(default=None, description="Edit at this position alone.")
    window: int = Field(default=1, ge=1, le=MOST_WINDOW, description="Blocks edited together.")
    to: str | None = Field(default=None, description=RECEIVERS)
    measure: sweeps.MeasureName = Field(
        default="answer",
        description="`answer` is the logit of `toward` less that of `against`, or with none, its "
        "log-probability. `kl` is the divergence from the prediction with nothing swept.",
    )
    measured: int | None = Field(
        default=None,
        ge=0,
        description="How many cells to measure: the strongest by gradients, which estimate the "
        "rest. By default all, or 64 of over 2,048.",
    )
    seed: int = Field(default=0, ge=0, description="For noise.")
    source_model: str | None = Field(
        default=None,
        description="Another model of the same shape to patch from. That runs the token ids of "
        "each `source`, or with none, the pair's own.",
    )
    pairs: list[PairRecipe] = Field(min_length=1, max_length=64)
    positions: bool = Field(default=True, description="`false` takes them from every prompt.")
    edits: list[EditRecipe] = Field(
        default=[], max_length=MOST_EDITS, description="Not to the sources."
    )


class SweepRow(BaseModel):
    pair: int
    row: int
    values: list[float]
    estimated: list[bool]


class SweepResult(BaseModel):
    unedited: list[float] = Field(description="For each pair, with nothing swept.")
    source: list[float | None] = Field(description="The same in its source.")
    rows: list[str] = Field(description="The part that each row edits: one for each block.")
    results: list[list[list[float]]] = Field(description="Pairs by rows by columns.")
    over: str = Field(description="What the columns are, such as `head`, `token` or `unit`.")
    estimated: list[list[bool]] = Field(description="From gradients. The others were measured.")
    mean: list[list[float]]
    changes: list[list[list[float]]] = Field(description="Each result, less its `unedited`.")
    mean_change: list[list[float]]
    toward: list[int | None] = Field(description="For each pair, the id of what is measured.")
    against: list[int | None]


class Effect(BaseModel):
    effect: float | None = Field(
        description="The measure, less the measure with this cut or patched. Above 0, it helps. "
        "It is null in the attention mode, and where it is not finite."
    )
    measured: bool = Field(description="If not, `effect` is the gradient's estimate.")


class WordEffect(Effect):
    """Of one token: all of the threads by which others look at it."""

    own_effect: float | None = Field(
        description="For a cut on the first token: the part of `effect` that is due to this word, "
        "measured against the values that other first words would give. Otherwise null."
    )
    parked: bool = Field(description="Most of `effect` would be there whatever word came first.")


class ThreadEffect(WordEffect):
    """One cell of an attention pattern. The strongest come first."""

    name: str = Field(description="The pattern's.")
    stack: Literal["encoder", "decoder"] | None
    block: int = Field(description="Counted within its stack.")
    head: int
    token: int = Field(description="The position that looks, in its own stack's tokens.")
    source: int = Field(description="The position that is looked at.")
    from_encoder: bool = Field(description="Whether `source` counts in the encoder's tokens.")
    weight: float | None = Field(description="Its attention weight.")
    edits: list[EditRecipe] = Field(description="Add these to the run's own, to cut or patch it.")


class MlpEffect(Effect):
    """What one MLP writes at one token."""

    name: str = Field(description="The part that it writes.")
    stack: Literal["encoder", "decoder"] | None
    block: int
    token: int
    edits: list[EditRecipe] = Field(description="Add these to the run's own, to cut or patch it.")


class PathsCheck(BaseModel):
    """The most helpful threads, cut or patched together."""

    threads: list[int] = Field(description="Their places in `threads`.")
    value: float | None = Field(description="The measure then.")
    top: Candidate | None = Field(description="The likeliest token then, if the logits are finite.")


class PathsResult(BaseModel):
    mode: Literal["effect", "attention"]
    position: int = Field(description="The followed token, counted from the start.")
    toward: Candidate | None = Field(description="Null in the attention mode.")
    against: Candidate | None
    value: float | None = Field(
        description="The logit of `toward` less that of `against`, or else its log-probability."
    )
    in_source: float | None = Field(description="The same in the run that patches come from.")
    settled: bool = Field(description="Whether all that will be measured has been.")
    threads: list[ThreadEffect]
    mlps: list[MlpEffect] = Field(description="The strongest first.")
    tokens: list[WordEffect] = Field(description="One for each. Empty in the attention mode.")
    source_tokens: list[WordEffect] = Field(description="The same for an encoder's tokens.")
    check: PathsCheck | None = Field(description="Once settled, if any thread helps.")


class LogitSplit(BaseModel):
    """The others add up to `total`: a logit, less the rival's or else the mean logit.

    A label that is scored by itself has no mean taken from it.
    """

    total: float
    embed: float
    pos_embed: float
    type_embed: float
    heads: list[list[float]]
    cross_heads: list[list[float]] = Field(description="Empty without an encoder.")
    mlps: list[float]
    biases: float
    edits: float = Field(description="What edits put in that no head or unit wrote.")
    remainder: float = Field(description="What a curve in the model's head keeps from being split.")
    caveat: str | None = Field(description="Why the split is not exact, if it is not.")


class RunSummary(BaseModel):
    id: str
    model: str
    tokens: list[Token] = Field(description="In an encoder-decoder, the decoder's.")
    source: list[Token] = Field(description="The encoder's tokens, if there is one.")
    typed: tuple[int, int] | None = Field(
        description="The start and stop of the tokens that came from `prompt` or the last message. "
        "They count in `source`, if there is an encoder."
    )
    offsets: list[tuple[int, int]] = Field(description="Each `typed` token's characters there.")
    pair_typed: tuple[int, int] | None = Field(description="The same for the tokens of `pair`,")
    pair_offsets: list[tuple[int, int]] = Field(description="and for their characters in it.")
    sentences: list[int] = Field(description="For each token, 0, or 1 in the second sentence.")
    special: list[bool] = Field(
        description="For each token, whether it is a marker such as `[CLS]`. A mask is not."
    )
    mask: Token | None = Field(
        description="If the model fills gaps: put its `text` in place of a token's characters, or "
        "its `id` in place of a token's."
    )
    answer_position: int = Field(description="Where the answer is read, and `position`'s default.")
    has_chat: bool = Field(description="Whether the model has a chat template.")
    has_bos: bool
    ended: bool = Field(description="Whether its last token is one after which writing stops.")
    top: list[Ranked] = Field(description="The likeliest answers, if the model predicts.")
    histogram: Histogram | None = Field(
        description="The answer position's logits, over the vocabulary or the labels."
    )
    tensors: dict[str, list[int]] = Field(description="Every intermediate's shape, by name.")


class TokenEvent(BaseModel):
    run: str = Field(description="The id of the run that ends in this token.")
    id: int
    text: str
    tokens: list[Token] = Field(description="It, after any others that share its character.")


class StopEvent(BaseModel):
    reason: StopReason


class HeadRoles(BaseModel):
    previous: list[list[float]]
    first: list[list[float]]
    self: list[list[float]]
    duplicate: list[list[float]] = Field(description="To the earlier copy of the token.")
    induction: list[list[float]] = Field(description="To the token after that copy.")


class Promoted(BaseModel):
    raised: list[Scored]
    lowered: list[Scored]


class Curve(BaseModel):
    x: list[float]
    y: list[float]


class NamedSlice(Posted):
    """The options are those of a single tensor."""

    name: str
    index: str = ""
    positions: list[int] | None = Field(default=None, max_length=8192)
    sources: list[int] | None = Field(default=None, max_length=8192)
    fit: list[int] | None = None


class Tensor(BaseModel):
    name: str
    shape: list[int]
    axes: list[str]
    values: JsonValue = Field(description="Nested lists. Non-finite values are `null`.")
