"""The compiled loop of a network, and the feedback that it gives."""
