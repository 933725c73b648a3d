"""Cards and profiles, and the files they pin."""
