"""Sharing one machine: turns, workers, jobs and memory."""
