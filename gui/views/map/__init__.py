"""The map: a real run for every pair of values."""
