"""Settings as people type them and keep them in files."""
