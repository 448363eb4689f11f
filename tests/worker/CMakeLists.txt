opvet_test(worker USES sample_jobs)
