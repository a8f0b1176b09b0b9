"""The id and the name under which a server lists a model that it was handed."""

from dataclasses import replace

from exploded import Model
from exploded.hosting import Preset, preset_of


def listed_as(model: Model) -> Preset:
    """A packed block opens on all of its rows. One that was run directly has no revision."""
    own = Preset(f"local/{model.revision[:8] or f'{id(model):x}'}", model.name)
    if model.spec.bare:
        return replace(own, name="Your packed block", prompt=str(model.spec.context))
    return preset_of(model) or own
