"""Translation, and results put into words."""
