"""Success rates over seeded episodes."""
