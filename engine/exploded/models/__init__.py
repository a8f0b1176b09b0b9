"""A design with weights, and its runs."""
