"""Backpropagation by hand: its rules, exercises on them, and their marking."""
