"""The published comparison of classifiers for movement and growth basis, on any labelled rows."""
