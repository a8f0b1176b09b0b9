"""Training, for a server or a command."""

from exploded.training.adamw import State
from exploded.training.folder import destination
from exploded.training.readings import (
    EVERY,
    FOLLOWED,
    SAMPLE_EVERY,
    THRESHOLD,
    Followed,
    Glimpse,
    Milestone,
    SlowStep,
    TrainingPoint,
    glimpse,
    point,
    reached,
    slowly,
)
from exploded.training.settings import BLOCKS, HEADS, LEAST_RATE, MOST_RATE, MOST_SEED, Settings
from exploded.training.steps import Diverged, Training
from exploded.training.tasks import LEAST_TEXT, MOST_TEXT, TASKS, TaskName

__all__ = [
    "BLOCKS",
    "EVERY",
    "FOLLOWED",
    "HEADS",
    "LEAST_RATE",
    "LEAST_TEXT",
    "MOST_RATE",
    "MOST_SEED",
    "MOST_TEXT",
    "SAMPLE_EVERY",
    "TASKS",
    "THRESHOLD",
    "Diverged",
    "Followed",
    "Glimpse",
    "Milestone",
    "Settings",
    "SlowStep",
    "State",
    "TaskName",
    "Training",
    "TrainingPoint",
    "destination",
    "glimpse",
    "point",
    "reached",
    "slowly",
]
