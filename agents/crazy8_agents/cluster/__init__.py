"""Work spread over a Ray cluster that the user runs. Ray is an optional extra."""
