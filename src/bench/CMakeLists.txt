opvet_module(bench USES opvet_check)
