"""What can be asked of a judge, and the shape of each answer."""
