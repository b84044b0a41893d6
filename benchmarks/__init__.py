"""Speed, memory and accuracy beside other learners. Run `make benchmark`."""
