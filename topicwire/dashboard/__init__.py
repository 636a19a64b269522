"""The dashboard: pages rendered on the server, over the queries and operations of the API."""
