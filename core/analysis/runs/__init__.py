"""One run: its path, its verdict, and what theory says of it."""
