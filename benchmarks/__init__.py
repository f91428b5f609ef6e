"""Each benchmark measures a peer beside Descent Lab, in the same run."""
