"""From camera frames to a scene of tracked things."""
