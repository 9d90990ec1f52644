"""Nets, flights and races."""
