"""The mathematics of Descent Lab. Nothing here imports Qt."""

VERSION = "0.2.0"
