"""This package is an auto-graded first course in Bayesian inference, and its grader."""

__version__ = "0.1.0"
