"""What the REST API takes and gives. The page's types are generated from these."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, JsonValue, StrictInt

from exploded import Candidate, Counts, Spec, Token
from exploded.analysis.glance import Histogram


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
    family: str = Field(description="The button that it is listed under: GPT-2, Llama or Other.")
    note: str | None
    parameters: int
    prompt: str = Field(description="A prompt to open on.")
    state: Literal["ready", "absent", "downloading", "failed", "unpublished"] = Field(
        description="Only `ready` models run. `unpublished` ones have no weights to get."
    )
    progress: Progress | None = Field(description="While `downloading`.")
    failure: str | None = Field(description="Why it `failed`.")
    hub_id: str | None
    gated: bool = Field(description="Its publisher asks for an accepted licence and a login.")
    download_bytes: int | None = Field(description="About how much there is to fetch.")
    relative: str | None = Field(description="The small model of the same design.")


class Models(BaseModel):
    default: str = Field(description="The model that the server was started with.")
    models: list[ModelSummary]


class WeightDescription(BaseModel):
    name: str
    shape: list[int]


class PartDescription(BaseModel):
    name: str
    op: str
    block: int | None
    reads: list[str]
    weights: list[WeightDescription]
    axes: list[str]
    shape: list[int | None] = Field(description="`null` stands for the number of tokens.")
    parameters: int = Field(description="A tied weight counts for the first part that uses it.")
    flops: int = Field(description="Per token, with a context of one token.")


class ModelDescription(ModelSummary):
    spec: Spec
    counts: Counts
    parts: list[PartDescription]


class Recipe(BaseModel):
    """Give `prompt` or `ids`."""

    model_config = ConfigDict(extra="forbid")

    model: str
    prompt: str | None = None
    ids: list[StrictInt] | None = None
    bos: bool | None = Field(
        default=None,
        description="Start with the BOS token or not. By default, as the tokenizer does.",
    )


class RunSummary(BaseModel):
    id: str
    model: str
    tokens: list[Token]
    top: list[Candidate] = Field(description="The likeliest next tokens.")
    histogram: Histogram = Field(description="The last position's logits, over the vocabulary.")
    tensors: dict[str, list[int]] = Field(description="Every intermediate's shape, by name.")


class Tensor(BaseModel):
    name: str
    shape: list[int]
    axes: list[str]
    values: JsonValue = Field(description="Nested lists. Non-finite values are `null`.")
