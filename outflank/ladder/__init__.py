"""Events: schedules, child processes, resuming and reports."""
