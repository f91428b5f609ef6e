"""The command line. Only `window` and `doctor` lead to Qt, and both do so from outside."""
