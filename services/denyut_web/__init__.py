"""The dashboard, its HTTP API and the analyst's workbook, built on the archive."""
