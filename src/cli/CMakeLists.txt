find_package(CLI11 REQUIRED)
opvet_module(cli USES opvet_bench opvet_check CLI11::CLI11)
# Parsing flags takes no time, and CLI11 takes several times as long to compile when optimised.
target_compile_options(opvet_cli PRIVATE -O0)

add_executable(opvet opvet_main.cpp)
target_link_libraries(opvet PRIVATE opvet_cli)
add_dependencies(opvet opvet-worker)
