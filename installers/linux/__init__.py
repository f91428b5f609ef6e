"""The tarball and the Debian package."""
