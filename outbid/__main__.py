"""`python -m outbid`."""

from .cli import main

main()
