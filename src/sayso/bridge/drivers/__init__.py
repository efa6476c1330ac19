"""Real machines and cameras. Each module imports its own outside stack, and only when a config names it."""
