"""The commands, one in each file. Each imports what is slow only once it runs."""
