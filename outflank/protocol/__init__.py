"""The wire protocol of docs/reference/protocol.md: messages, their codec and the sockets that carry them."""
