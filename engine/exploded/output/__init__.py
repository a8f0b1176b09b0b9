"""A model or a run, as a printed table or a file."""
