"""Models: modules with a forward and a backward pass, and what is built from them."""
