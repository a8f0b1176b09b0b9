"""What every layer uses: errors, progress, named files, and words for people."""
