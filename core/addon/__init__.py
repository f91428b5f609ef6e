"""The GPU add-on: CuPy in the user's own folder, for copies that were installed without it."""
