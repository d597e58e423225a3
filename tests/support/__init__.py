"""What the tests share: known values, and plain-Python versions of the mathematics."""
