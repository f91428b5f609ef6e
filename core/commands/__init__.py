"""The command line. The window and `render` need Qt, so they live in gui."""
