"""The models that a server offers: which they are, and getting their weights."""
