"""The runs that a server holds: from a recipe, or from Python, to a run under its id."""
