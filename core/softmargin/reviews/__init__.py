"""What people found when they checked rows, and what that says about the rows that no one has checked."""
