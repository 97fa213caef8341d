"""Events on Dask. The coordinator keeps the schedule and the database, and workers play batches."""
