"""What a run's card says: what the run does, and a change that was tried and helps."""
