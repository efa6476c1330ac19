"""The same agent on a real robot: a server on its computer, a client, and the safety between them."""
