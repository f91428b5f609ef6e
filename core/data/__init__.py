"""Tables of examples: where they come from, and what is fitted to them."""
