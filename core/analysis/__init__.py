"""All that is computed from a scene."""
