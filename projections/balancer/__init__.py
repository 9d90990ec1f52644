"""What the balancer knows: the teams, the round, its orders and its timers."""
