"""Battlefield 3 and Venice Unleashed."""
