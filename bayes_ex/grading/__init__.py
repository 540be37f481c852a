"""Find, repair, run and judge submissions."""
