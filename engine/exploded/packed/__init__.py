"""One GPT-2 block with its weights in one flat buffer, as a reference for a GPU kernel."""
