"""Reading a survey: one unit, one head, or the lens."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from os import PathLike

import numpy as np
from numpy.typing import NDArray

from exploded.analysis.experts import is_mixture
from exploded.basics.errors import Error
from exploded.basics.files import path_of
from exploded.basics.wording import plural
from exploded.graph.indexing import index_in
from exploded.models.model import CoreModel
from exploded.models.run import CoreRun
from exploded.surveys import file, lens
from exploded.surveys.examples import Example
from exploded.surveys.findings import Examples, Findings
from exploded.surveys.lens import Lens


@dataclass(frozen=True)
class SurveyedUnit:
    tokens: int  # That it was computed for. In a mixture, those that went to its expert.
    active: int  # Of those, where the input of its activation is positive: its gate's, if gated.
    examples: list[Example]


@dataclass(frozen=True)
class Reach:
    """A share of a head's attention, on the tokens so far back. A negative distance is ahead."""

    nearest: int
    farthest: int
    share: float


@dataclass(frozen=True)
class SurveyedHead:
    parked: float  # Its share on a passage's first token, and on special tokens.
    reaches: list[Reach]  # With `parked`, their shares add up to 1.
    distance: float | None  # The mean, either way, of what is not parked.
    examples: list[Example]


class Survey:
    """What each unit and head of a model responds to in some text. `Model.survey` makes one."""

    def __init__(self, model: CoreModel, findings: Findings) -> None:
        self.model, self.findings = model, findings

    @classmethod
    def open(cls, path: str | PathLike[str], model: CoreModel) -> "Survey":
        """A file that `save` or `exploded survey` wrote, for this revision of the model."""
        if not isinstance(model, CoreModel):
            raise Error(f"`open` takes a model from exploded.load, not {type(model).__name__}.")
        findings = file.read(path := path_of(path))
        file.check_fit(findings, model, path)
        return cls(model, findings)

    def __repr__(self) -> str:
        return f"<Survey of {self.model.name} on {plural(self.tokens, 'token')}>"

    @property
    def tokens(self) -> int:
        return int(self.findings.sums["tokens"])

    def save(self, path: str | PathLike[str]) -> None:
        file.write(self.findings, path_of(path))

    def merged(self, *others: "Survey") -> "Survey":
        """Of all their texts. It is the same to the bit, in whatever order they are merged."""
        findings = self.findings
        for other in others:
            if not isinstance(other, Survey):
                raise Error(f"`merged` takes surveys, not {type(other).__name__}.")
            findings = findings.merged(other.findings)
        return Survey(self.model, findings)

    def unit(self, block: int | str, unit: int, expert: int | None = None) -> SurveyedUnit:
        """How often an MLP unit is active, and the tokens at which it is strongest."""
        name = self._surveyed(self.model.graph.sublayer(block, "mlp"))
        active, routed = (self.findings.sums[f"{name}.{each}"] for each in ("active", "routed"))
        if is_mixture(self.model.graph, name) != (expert is not None):
            raise Error(
                f"{name} has {len(active)} experts. Say whose unit it is, with `expert`."
                if expert is None
                else f"{name} has no experts. Leave `expert` out."
            )
        expert = index_in(expert or 0, len(active), f"the experts of {name}")
        unit = index_in(unit, active.shape[1], f"the units of {name}")
        examples = self._examples(self.findings.examples[name][expert * active.shape[1] + unit])
        return SurveyedUnit(int(routed[expert]), int(active[expert, unit]), examples)

    def head(self, block: int | str, head: int) -> SurveyedHead:
        """How far a head looks, and the pairs of tokens to which it gives the most weight."""
        graph, sums = self.model.graph, self.findings.sums
        name = self._surveyed(graph.sublayer(block, "attn"))
        head = index_in(head, self.model.spec.heads, f"the heads of {name}")
        weights, parked = sums[f"{name}.distances"][head], int(sums[f"{name}.parked"][head])
        back, rest = np.arange(len(weights)) - len(weights) // 2, int(weights.sum())
        total, ranges = max(1, parked + rest), list(_ranges(int(back[-1])))
        if not graph.within(name, "pattern").op.mask:
            ranges[:0] = [(-near, -far) for near, far in ranges[:0:-1]]
        reaches = [
            Reach(*ends, int(weights[(min(ends) <= back) & (back <= max(ends))].sum()) / total)
            for ends in ranges
        ]
        distance = float(weights / rest @ np.abs(back)) if rest else None
        examples = self._examples(self.findings.examples[name][head], is_pair=True)
        return SurveyedHead(parked / total, reaches, distance, examples)

    def lens(self, run: CoreRun, position: int | None = None) -> NDArray[np.float32]:
        """As `run.lens`, but with each block's stream mapped to what the last block's would be."""
        if not isinstance(run, CoreRun) or run.model.revision != self.findings.revision:
            raise Error(f"This lens is of {self.findings.about}. Give it a run of that model.")
        if self.why_no_lens:
            raise Error(self.why_no_lens)
        row = run.row(position)
        return self._lens(run, row) if row else run.lens(0)  # It is not fitted on first tokens.

    @cached_property
    def why_no_lens(self) -> str | None:
        counted = int(self.findings.sums["counted"])
        if "lens.0" not in self.findings.sums:
            return lens.why_none(self.model) or "This survey has no lens. Survey the text again."
        if counted < lens.LEAST_TOKENS:
            return (
                f"A lens needs {lens.LEAST_TOKENS:,} tokens to be fitted on, and this survey has "
                f"{counted:,}. Survey more text."
            )
        return None

    @cached_property
    def _lens(self) -> Lens:
        return Lens.of(self.model, self.findings.sums)

    def _surveyed(self, name: str) -> str:
        if name not in self.findings.examples:
            raise Error(
                "Only the encoder is surveyed, since the decoder would need a target for each "
                f"text. Name one of its sub-layers, such as {min(self.findings.examples)!r}."
            )
        return name

    def _examples(self, row: Examples, is_pair: bool = False) -> list[Example]:
        found = []
        for passage, value, _, token, other in row[row["value"] != 0].tolist():
            ids = self.findings.passages[passage].tolist()
            found.append(Example.of(self.model, ids, value, token, other if is_pair else None))
        return found


@dataclass(frozen=True, eq=False)
class Reading:
    """What a server keeps of a survey: not its model, nor the large sums that fitted its lens."""

    findings: Findings
    lens: Lens | None
    why_no_lens: str | None

    @classmethod
    def of(cls, survey: Survey) -> "Reading":
        sums = {name: own for name, own in survey.findings.sums.items() if "lens" not in name}
        fitted = None if survey.why_no_lens else survey._lens
        return cls(replace(survey.findings, sums=sums), fitted, survey.why_no_lens)

    @property
    def nbytes(self) -> int:
        return self.findings.nbytes + sum(
            own.nbytes for own in (self.lens.maps if self.lens else ())
        )

    def on(self, model: CoreModel) -> Survey:
        survey = Survey(model, self.findings)
        vars(survey).update(_lens=self.lens, why_no_lens=self.why_no_lens)
        return survey


def _ranges(farthest: int) -> Iterator[tuple[int, int]]:
    """0, 1, 2 to 3, 4 to 7, and so on."""
    yield 0, 0
    for power in range(farthest.bit_length()):
        yield 2**power, min(farthest, 2 ** (power + 1) - 1)
