"""Which instructions the kernels are compiled to."""

import numpy as np

# By NumPy's name for each set: LLVM's name for a processor that has it, and a register's floats.
SETS = {"AVX512_SKX": ("x86-64-v4", 16), "AVX2": ("x86-64-v3", 8), "ASIMD": ("generic", 4)}


def registers() -> tuple[str, int] | None:
    """NumPy's findings count, so `NPY_DISABLE_CPU_FEATURES` holds both to the same instructions."""
    has = np._core._multiarray_umath.__cpu_features__  # type: ignore[attr-defined]
    return next((SETS[name] for name in SETS if has.get(name)), None)
