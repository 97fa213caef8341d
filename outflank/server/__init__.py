"""The referee, which does no I/O, and the sockets that connect it to agents and monitors."""
