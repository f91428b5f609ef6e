"""The notation in which rules are typed, and all that follows from a rule's text."""
