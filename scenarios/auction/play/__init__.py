"""The compiled loop of a repeated auction, its cache, and the feedback that it gives."""
