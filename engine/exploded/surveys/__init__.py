"""What each unit and head responds to in a body of text, and a lens that is fitted on it."""
