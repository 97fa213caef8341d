"""The wire protocol of docs/protocol.md: messages, their codec and the sockets that carry them."""
