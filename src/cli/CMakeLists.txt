find_package(CLI11 REQUIRED)
add_library(opvet_cli STATIC common_flags.cpp flags.cpp shard_variables.cpp stop_signals.cpp
                             stray_argument.cpp)
target_link_libraries(opvet_cli PUBLIC opvet_check_run CLI11::CLI11)

# Commands register themselves, so a new one is one new file.
file(GLOB commands CONFIGURE_DEPENDS commands/*.cpp)
add_executable(opvet opvet_main.cpp ${commands})
target_link_libraries(opvet PRIVATE opvet_cli opvet_bench opvet_model opvet_review opvet_html)
add_dependencies(opvet opvet-worker)

# Parsing flags takes no time, and CLI11 takes several times as long to compile when optimised.
target_compile_options(opvet_cli PRIVATE -O0)
target_compile_options(opvet PRIVATE -O0)
