"""What the window needs of the operating system."""
