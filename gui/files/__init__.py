"""Opening, saving and recovering scenes, lessons and tables."""
