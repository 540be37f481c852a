"""This package packs an autograder for Gradescope, and grades a submission there."""
