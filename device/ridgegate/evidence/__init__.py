"""What leaves the unit for people to read."""
