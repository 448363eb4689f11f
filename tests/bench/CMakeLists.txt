opvet_test(bench USES opvet_bench)
