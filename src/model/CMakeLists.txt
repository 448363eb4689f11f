opvet_module(model USES opvet_check)
