"""The same work, done as a good programmer would do it with other tools."""
