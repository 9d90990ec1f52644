"""A seeded evening that uses every system."""
