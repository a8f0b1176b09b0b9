"""One machine for many visitors: who may ask, whose turn it is, and how much memory there is."""
