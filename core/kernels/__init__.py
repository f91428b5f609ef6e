"""The programs that engines run, each written once."""
