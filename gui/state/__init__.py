"""What the window knows: the scene, its results and the playhead."""
