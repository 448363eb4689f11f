add_executable(oracle_probe oracle_probe_main.cpp)
target_link_libraries(oracle_probe PRIVATE opvet_check)

opvet_pytest(ops)
