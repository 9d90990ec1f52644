"""The `flight` and `race` views."""
