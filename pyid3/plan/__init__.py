"""The flat plan of a model: predicting by it with NumPy, and writing it in other languages."""
