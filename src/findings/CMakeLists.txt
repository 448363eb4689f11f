opvet_module(findings USES opvet_check)
