find_package(hwy REQUIRED)
opvet_module(oracle USES opvet_graph hwy::hwy)
