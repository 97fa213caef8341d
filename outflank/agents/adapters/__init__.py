"""The built-in adapters. Each is a file such as a teacher would write."""
