"""Runs the command line as `python -m portal.cli`."""

from portal.cli import main

if __name__ == "__main__":
    main()
