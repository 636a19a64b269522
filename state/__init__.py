"""The records, and the RocksDB store that holds them."""
