find_package(pugixml REQUIRED)
find_package(simdjson REQUIRED)
opvet_module(report USES opvet_graph pugixml::pugixml simdjson::simdjson)
