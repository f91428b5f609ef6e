"""The Qt window. It draws what the core computes."""
