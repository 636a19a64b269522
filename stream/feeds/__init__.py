"""Following feeds: finding, fetching and judging them."""
