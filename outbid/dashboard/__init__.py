"""The live dashboard. Only `page` and `server` need the `live` extra."""
