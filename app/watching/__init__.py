"""Recording a running server, and acting on it."""
