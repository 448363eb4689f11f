opvet_module(review USES opvet_bench opvet_expectations)
