"""What people read: feedback, the class report, and the rendering that makes any text inert."""
