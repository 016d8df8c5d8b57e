"""For courses: the `growlib` command, and what the assignments' test cells call."""
