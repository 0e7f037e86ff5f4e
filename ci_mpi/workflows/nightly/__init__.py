"""Following upstream from night to night."""
