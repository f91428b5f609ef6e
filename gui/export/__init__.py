"""Pictures and films of the views."""
