opvet_module(support USES opvet_findings opvet_report)
