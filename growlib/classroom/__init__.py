"""What notebooks import: helpers for the assignments' tests, and for the chapters' claims."""
