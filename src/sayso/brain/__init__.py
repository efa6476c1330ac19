"""From a request to goals, and from goals to the next step."""
