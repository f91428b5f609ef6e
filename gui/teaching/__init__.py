"""Following, making and presenting lessons."""
