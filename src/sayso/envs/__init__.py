"""Simulated worlds, their robot and sensors, and tasks with their judges."""
