"""What a host needs to check a kernel against the packed block."""

from exploded.packed.block import rows_of
from exploded.packed.comparison import TOLERANCE, compare, error_of
from exploded.packed.difference import Difference
from exploded.packed.files import INPUTS, is_input_of, read_array, read_steps, write_reference
from exploded.packed.layout import LAYOUT, SPEC, Stretch, seeded_buffer, seeded_input
from exploded.packed.report import Comparison
from exploded.packed.steps import PREFIX, STEPS, tokens_in_most

__all__ = [
    "INPUTS",
    "LAYOUT",
    "PREFIX",
    "SPEC",
    "STEPS",
    "TOLERANCE",
    "Comparison",
    "Difference",
    "Stretch",
    "compare",
    "error_of",
    "is_input_of",
    "read_array",
    "read_steps",
    "rows_of",
    "seeded_buffer",
    "seeded_input",
    "tokens_in_most",
    "write_reference",
]
