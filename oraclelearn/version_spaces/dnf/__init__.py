"""The `sample` engine tuned for DNFs and CNFs, with or without a bound on their size."""
