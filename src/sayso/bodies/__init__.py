"""Eyes and hands for the agent: a robot's own, or a description that stands in for them."""
