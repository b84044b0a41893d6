"""Running Prolog from Python."""
