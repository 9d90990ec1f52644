"""Event types, the hash chain, the store, replay and the append loop. No game rules."""
