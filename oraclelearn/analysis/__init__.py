"""Questions about classes and functions: dimensions, protocols compared, smallest forms."""
