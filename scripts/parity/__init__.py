"""Parity with transformers. `python -m scripts.parity --help` lists the commands."""
