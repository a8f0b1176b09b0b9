"""What names a training run: the same settings give the same steps."""

from dataclasses import dataclass, field
from numbers import Real

from exploded.basics.errors import Error, nearest
from exploded.graph.indexing import is_integer
from exploded.training.tasks import TASKS, TaskName, cleaned

BLOCKS = 1, 2, 3, 4
HEADS = 1, 2, 4, 8
LEAST_RATE, MOST_RATE = 1e-6, 1000.0
MOST_SEED = 2**32 - 1
MOST_STEPS = 100_000


@dataclass(frozen=True)
class Settings:
    task: TaskName = "repeat"
    blocks: int = 2
    heads: int = 2
    learning_rate: float = 0.005
    seed: int = 0
    text: str | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        if not isinstance(self.task, str) or self.task not in TASKS:
            raise Error(
                f"There is no task {self.task!r:.60}.{nearest(str(self.task)[:60], TASKS)} The "
                f"tasks are {', '.join(TASKS)}."
            )
        if not isinstance(self.text, str if self.task == "text" else type(None)):
            raise Error("The task `text` needs a text, as a string, and the other tasks take none.")
        _check_among("blocks", self.blocks, BLOCKS)
        _check_among("heads", self.heads, HEADS)
        rate = self.learning_rate
        if not (isinstance(rate, Real) and LEAST_RATE <= rate <= MOST_RATE):
            raise Error(
                f"The learning rate is {rate!r}. It must be from {LEAST_RATE:f} to {MOST_RATE:,g}."
            )
        check_up_to("The seed", self.seed, MOST_SEED)
        # One spelling of each, so that equal settings have one name.
        vars(self).update(blocks=int(self.blocks), heads=int(self.heads), seed=int(self.seed))
        vars(self).update(learning_rate=float(rate), text=self.text and cleaned(self.text))


def check_up_to(name: str, value: int, most: int) -> None:
    if not (is_integer(value) and 0 <= value <= most):
        raise Error(f"{name} is {value!r}. It must be a whole number from 0 to {most:,}.")


def _check_among(name: str, value: int, allowed: tuple[int, ...]) -> None:
    if not (is_integer(value) and value in allowed):
        listed = f"{', '.join(map(str, allowed[:-1]))} or {allowed[-1]}"
        raise Error(f"The number of {name} is {value!r}. It must be {listed}.")
