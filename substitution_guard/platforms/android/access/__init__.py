"""The ways to Android's own tools and to Termux:API, and what they print."""
