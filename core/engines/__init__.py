"""Three engines that run the same programs."""
