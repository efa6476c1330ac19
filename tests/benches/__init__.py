"""Stand-ins for hardware, and the suite that every robot must pass."""
