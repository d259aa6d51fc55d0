"""The second stage: pages and scraped rows in, plain articles with their identity out."""
