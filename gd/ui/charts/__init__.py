"""Charts that the browser plays: every frame is sent once, and a clock picks among them."""
