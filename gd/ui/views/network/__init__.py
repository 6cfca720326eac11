"""The Neural network page."""
