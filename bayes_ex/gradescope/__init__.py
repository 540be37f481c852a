"""An autograder for Gradescope: `packing` makes its zip, and `running` is what it runs."""
