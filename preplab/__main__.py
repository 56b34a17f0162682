"""`python -m preplab`."""

from preplab.cli import main

if __name__ == "__main__":
    main()
