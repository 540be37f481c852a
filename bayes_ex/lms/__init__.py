"""From a learning-management system's download to its grade sheet and feedback upload."""
