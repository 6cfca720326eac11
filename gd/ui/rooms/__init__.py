"""Rooms, in which a class votes and competes. They live in memory, and draw nothing."""
