"""What a server or a command needs of the engine, besides its public names and its analyses.

That is errors and their wording, progress, devices and memory, where models come from, prompts and
indices, and files. The app may import nothing else, so each name here is a promise to it.
"""

from exploded.basics.errors import EmptyEdit, OutOfMemory, UnknownName, nearest
from exploded.basics.files import path_of, reading
from exploded.basics.progress import AROUND_STEP, Progress, step
from exploded.basics.wording import in_units, plural, table
from exploded.checkpoints.folder import Folder
from exploded.checkpoints.opened import Changed
from exploded.checkpoints.saves import Stamps
from exploded.devices import Device, choose_device, heap, spare
from exploded.graph.indexing import Item, check_whole, index_in, parse_index, spell_index
from exploded.graph.likeness import check_same_shape
from exploded.loading.bases import limited
from exploded.loading.inventory import (
    describe_cached,
    download_megabytes,
    files_on_disk,
    is_built_in,
    is_downloaded,
    on_disk,
    preset_of,
    stamps_of,
)
from exploded.loading.presets import PRESETS, Preset
from exploded.loading.sources import Source, on_hub, resolve
from exploded.models.fit import footprint
from exploded.models.memory import growth, holdings, is_in_pieces, logit_bytes, slice_sizes
from exploded.models.model import CoreModel
from exploded.models.readable import Readable, intermediate, readable_part
from exploded.models.run import CoreRun
from exploded.output.saving import chosen, destination, save_collected
from exploded.output.writing import check_room, start_of, whole_file
from exploded.public import StopReason
from exploded.text.continuation import Continuation
from exploded.text.prompts import Prompt, Sequences
from exploded.text.tokens import NoTokenizer, Tokenizer

__all__ = [
    "AROUND_STEP",
    "PRESETS",
    "Changed",
    "Continuation",
    "CoreModel",
    "CoreRun",
    "Device",
    "EmptyEdit",
    "Folder",
    "Item",
    "NoTokenizer",
    "OutOfMemory",
    "Preset",
    "Progress",
    "Prompt",
    "Readable",
    "Sequences",
    "Source",
    "Stamps",
    "StopReason",
    "Tokenizer",
    "UnknownName",
    "check_room",
    "check_same_shape",
    "check_whole",
    "choose_device",
    "chosen",
    "describe_cached",
    "destination",
    "download_megabytes",
    "files_on_disk",
    "footprint",
    "growth",
    "heap",
    "holdings",
    "in_units",
    "index_in",
    "intermediate",
    "is_built_in",
    "is_downloaded",
    "is_in_pieces",
    "limited",
    "logit_bytes",
    "nearest",
    "on_disk",
    "on_hub",
    "parse_index",
    "path_of",
    "plural",
    "preset_of",
    "readable_part",
    "reading",
    "resolve",
    "save_collected",
    "slice_sizes",
    "spare",
    "spell_index",
    "stamps_of",
    "start_of",
    "step",
    "table",
    "whole_file",
]
