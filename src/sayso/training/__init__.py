"""Reproducing the shipped weights."""
