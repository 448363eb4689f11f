opvet_test(hand USES opvet_check)
