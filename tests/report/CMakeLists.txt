find_package(nlohmann_json REQUIRED)
opvet_test(report USES opvet_report nlohmann_json::nlohmann_json)
