"""Zuo et al.'s three networks, which map quality features onto matching performance."""
