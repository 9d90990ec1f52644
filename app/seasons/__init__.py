"""Where competitions meet the matches of other sessions. Each learns of the other by events."""
