"""From text to token ids, and from ids to text that can be shown."""
