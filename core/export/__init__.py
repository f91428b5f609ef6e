"""Results as text: CSV, and a PyTorch script."""
