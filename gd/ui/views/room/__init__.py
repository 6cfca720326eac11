"""A room on the Lessons page, as its teacher and its students see it."""
