"""Many runs at once: sweeps, maps, basins and tuning."""
