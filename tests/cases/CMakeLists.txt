opvet_test(cases USES opvet_expectations)
