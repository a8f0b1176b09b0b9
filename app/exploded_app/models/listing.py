"""The id and the name under which a server lists a model that it was handed."""

from dataclasses import replace

from exploded import Model
from exploded.checkpoints import cache
from exploded.loading.built_in import BUILT_IN
from exploded.loading.presets import PRESETS, Preset
from exploded.loading.sources import on_hub


def listed_as(model: Model) -> Preset:
    """A packed block opens on all of its rows. One that was run directly has no revision."""
    own = Preset(f"local/{model.revision[:8] or f'{id(model):x}'}", model.name)
    if model.spec.bare:
        return replace(own, name="Your packed block", prompt=str(model.spec.context))
    named = (preset for preset in PRESETS.values() if preset.name == model.name)
    preset = next(named, None) or on_hub(model.name)
    return preset if preset and _is(model, preset) else own


def _is(model: Model, preset: Preset) -> bool:
    """A folder can have a preset's name, and other weights."""
    if preset.id in BUILT_IN:
        return not model.trained
    folder = cache.with_weights(preset.hub_id) if preset.hub_id else None
    return folder is not None and folder.commit == model.revision
