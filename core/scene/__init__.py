"""The scene: all that is needed to reproduce what is on screen."""
