"""The types through which the other parts meet. Needs numpy only."""
