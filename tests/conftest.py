"""Settings for every test."""

import hypothesis

# A first example may have to compile, so none has a deadline.
hypothesis.settings.register_profile(
    "outbid",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=40,
    suppress_health_check=[hypothesis.HealthCheck.too_slow],
)
hypothesis.settings.load_profile("outbid")
