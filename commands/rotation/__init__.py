"""The rules of a rotation mode."""
