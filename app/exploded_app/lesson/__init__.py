"""A lesson: saved views, and the one HTML file that shows them with no server."""
