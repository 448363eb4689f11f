opvet_module(model USES opvet_check opvet_findings)
