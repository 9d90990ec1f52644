"""How well each player is doing: a total, a rating from 1 to 3, and why."""
