"""Students' submissions: whose each is, which agent it holds, and the copy that an event keeps of it."""
