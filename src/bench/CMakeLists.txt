opvet_module(bench USES opvet_check opvet_model)
