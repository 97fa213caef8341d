"""The command line: parses arguments, prints and exits. Each command is a module, imported on use."""
