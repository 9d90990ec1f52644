"""The balancer's rules."""
