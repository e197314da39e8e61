"""What the scripts share: arguments, running and printing."""
