"""One module for each command. Its `run` is the command, and its docstring is part of the help."""
