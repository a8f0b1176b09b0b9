"""A design with weights, which runs prompts."""

from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from numbers import Integral

from exploded.analysis.sampling import Sampling
from exploded.counts import Counts, count
from exploded.devices import Device
from exploded.errors import Error
from exploded.evaluation.forward import Forward
from exploded.evaluation.replay import Recorder, Replay
from exploded.graph import Array, Graph
from exploded.run import Run
from exploded.spec import Spec
from exploded.tokens import Tokenizer
from exploded.transformer import transformer

Prompt = str | Iterable[int]


@dataclass(frozen=True)
class Blueprint:
    """A model's parts, shapes and counts, which need no weights."""

    name: str
    spec: Spec

    @cached_property
    def graph(self) -> Graph:
        return transformer(self.spec)

    @cached_property
    def counts(self) -> Counts:
        return count(self.graph)

    @property
    def parameters(self) -> int:
        return self.counts.parameters


@dataclass(frozen=True, eq=False, repr=False)
class Model(Blueprint):
    revision: str  # Changes when the weights do.
    tokenizer: Tokenizer
    device: Device
    weights: Mapping[str, Array]  # On the device, with the axes in `graph.weights`.

    __eq__, __hash__ = object.__eq__, object.__hash__

    def __repr__(self) -> str:
        return f"<Model {self.name}: {self.parameters:,} parameters, {self.device.name}>"

    @cached_property
    def forward(self) -> Forward:
        schedule = Replay if isinstance(self.device, Recorder) else Forward
        return schedule(self.graph, self.device, self.weights)

    def run(self, prompt: Prompt, *, reuse: Run | None = None, bos: bool | None = None) -> Run:
        """Run text or token ids. The tokens that `reuse` starts with too are not computed again."""
        return deque(self.stream(prompt, reuse=reuse, bos=bos), maxlen=1)[0]

    def stream(
        self, prompt: Prompt, *, reuse: Run | None = None, bos: bool | None = None
    ) -> Iterator[Run]:
        """As `run`, but yield the run so far after each block, and then the whole of it."""
        ids = self.encode(prompt, bos)
        past = self.forward.nothing
        if reuse is not None and (shared := self.shared_tokens(ids, reuse)):
            with self.device.computing():
                past = reuse.reader.record.prefix(shared)
        blocks = [*range(self.spec.blocks), None]
        for block, reader in zip(blocks, self.forward(ids, past), strict=True):
            yield Run(self, ids, reader, block)

    def generate(
        self,
        prompt: Prompt,
        *,
        max_tokens: int = 20,
        temperature: float = 1.0,
        top_k: int | None = None,
        top_p: float = 1.0,
        seed: int | None = None,
        reuse: Run | None = None,
        bos: bool | None = None,
    ) -> Iterator[Run]:
        """Yield a run that ends in each new token. Stops at an end token, or the context limit."""
        sampling = Sampling(temperature, top_k, top_p)
        run = self.run(prompt, reuse=reuse, bos=bos)
        for _ in range(min(max_tokens, self.spec.context - len(run.ids))):
            chosen = sampling.draw(run["logits", -1], seed, position=len(run.ids))
            run = self.run((*run.ids, chosen), reuse=run)
            yield run
            if chosen in self.tokenizer.ends:
                return

    def shared_tokens(self, ids: tuple[int, ...], run: Run) -> int:
        """How many of the first tokens `run` has already computed."""
        if not isinstance(run, Run):
            raise Error(f"`reuse` takes an earlier run, not {type(run).__name__}.")
        if run.model is not self or run.last_block is not None:
            return 0
        pairs = enumerate(zip(ids, run.ids, strict=False))
        return next((at for at, (new, old) in pairs if new != old), min(len(ids), len(run.ids)))

    def encode(self, prompt: Prompt, bos: bool | None = None) -> tuple[int, ...]:
        """The ids that this prompt runs as."""
        if hasattr(prompt, "tolist"):  # An array, of any library.
            prompt = prompt.tolist()
        if isinstance(prompt, str):
            ids = self.tokenizer.encode(prompt, bos) if prompt or bos else []
        elif bos is not None:
            raise Error("`bos` applies to text. Token ids run exactly as they are given.")
        elif isinstance(prompt, Iterable) and not isinstance(prompt, bytes):
            ids = list(prompt)
        else:
            raise Error(f"A prompt is text or a list of token ids, not {type(prompt).__name__}.")
        if not ids:
            raise Error("The prompt is empty. Give it at least one token.")
        if len(ids) > self.spec.context:
            raise Error(
                f"The prompt has {len(ids):,} tokens, and {self.name} takes at most "
                f"{self.spec.context:,}. Shorten it."
            )
        for id in ids:
            is_integer = type(id) is int or (isinstance(id, Integral) and not isinstance(id, bool))
            if not (is_integer and 0 <= id < self.spec.vocabulary):
                raise Error(
                    f"{repr(id)[:40]} is not a token id of {self.name}. Give one prompt, as text "
                    f"or as integers from 0 to {self.spec.vocabulary - 1}."
                )
        return tuple(map(int, ids))
