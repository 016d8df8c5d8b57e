"""`python -m growcourse` is the `growlib` command."""

from growcourse.command import main

main()
