"""What can be drawn over the 2D view."""
