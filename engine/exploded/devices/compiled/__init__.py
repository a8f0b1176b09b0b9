"""Kernels that LLVM compiles for this processor. `device` can be imported without it."""
