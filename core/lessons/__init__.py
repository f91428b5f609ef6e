"""Lessons: scenes with captions, their files, and the challenges that they set."""
