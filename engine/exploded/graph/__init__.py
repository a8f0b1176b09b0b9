"""A model as data: its parts, their arithmetic, and its counts."""
