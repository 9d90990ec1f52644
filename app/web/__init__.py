"""The HTTP API and the replay viewer."""
