"""From a skill call to safe motion."""
