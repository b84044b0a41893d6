"""Questions about a tree. Prolog answers them; these modules carry them there and back."""
