"""The line, the standings, the fights and the stands of a rotation mode."""
