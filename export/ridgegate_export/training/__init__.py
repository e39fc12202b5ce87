"""The stages that train the shipped models."""
