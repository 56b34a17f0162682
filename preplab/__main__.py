"""`python -m preplab`."""

from preplab.cli import program

if __name__ == "__main__":
    program()
