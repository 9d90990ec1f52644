"""The performance score: its variables, what a game reports, and the changes of rating."""
