"""Reading archives of articles from files, and putting them in time order."""
