"""How the default model is made, and the labels that it learns from."""
