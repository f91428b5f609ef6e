"""Builds the packages for Linux, Windows and macOS, all of them on Linux."""
