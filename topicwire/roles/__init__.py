"""The processes that work with Kafka: `publish`, `analyse`, `track`, and the Kafka sources of `run`."""
