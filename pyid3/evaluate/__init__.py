"""Driving the Prolog learner, and measuring what it learns."""
