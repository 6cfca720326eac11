"""The app: controls, charts and playback. The maths is elsewhere."""
