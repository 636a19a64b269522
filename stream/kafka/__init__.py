"""Apache Kafka as a source, a receiver, and the engine of several machines. Only `cluster` is light to import."""
