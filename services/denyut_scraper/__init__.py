"""The first stage: feeds, sitemaps and date indexes in, fetched pages out."""
