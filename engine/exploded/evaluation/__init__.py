"""Running a graph: what is stored, how a slice is read, and in what order parts are computed."""
