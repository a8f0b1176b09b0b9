"""What every layer uses: errors, progress, and words for people."""
