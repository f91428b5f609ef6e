"""What is computed from a scene."""
