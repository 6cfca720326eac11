"""Gradient descent and backpropagation in plain NumPy."""
