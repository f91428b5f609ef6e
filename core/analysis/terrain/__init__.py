"""The lie of a landscape: its minima, a good view of it, and what views draw."""
