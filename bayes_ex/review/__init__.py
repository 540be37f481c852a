"""The TA's desk: a Jupyter Server extension, and the page that it serves."""
