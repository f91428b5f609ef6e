"""The damping view: four plots of one run near its minimum."""
