"""Making a course: starting one, building its assignments, and simulating a class."""
