"""The shipped training configs."""
