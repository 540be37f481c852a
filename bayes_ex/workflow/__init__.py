"""The steps that touch the course folder, in the order that the commands take them."""
