"""The rules of tournaments: entering, pairing, reporting and correcting."""
