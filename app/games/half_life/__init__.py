"""Counter-Strike 1.6, CS:GO, CS2 and Team Fortress 2."""
