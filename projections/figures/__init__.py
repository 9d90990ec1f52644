"""Each player's figures in a match, counted from its events when someone asks for them."""
