opvet_test(oracle USES opvet_check)
