"""What runs in a child. The fork server imports all of it, since a child cannot read it."""
