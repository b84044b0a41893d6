"""The page on which a reviewer judges a model."""
