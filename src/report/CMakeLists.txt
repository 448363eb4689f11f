find_package(pugixml REQUIRED)
opvet_module(report USES opvet_graph pugixml::pugixml)
