opvet_module(ops OBJECT USES opvet_graph opvet_oracle)
