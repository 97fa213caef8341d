"""The Agent interface, agent specs and the built-in agents. Nothing here knows about sockets."""
