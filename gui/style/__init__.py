"""Colours, fonts and the icon."""
