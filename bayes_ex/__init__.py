"""An auto-graded first course in Bayesian inference, and its grader."""
