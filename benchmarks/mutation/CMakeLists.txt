file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "_main\\.cpp$")
# Only the benchmark needs these, and score.py builds them.
add_library(mutation_delegate MODULE EXCLUDE_FROM_ALL ${sources})
target_include_directories(mutation_delegate PRIVATE .)
target_link_libraries(mutation_delegate PRIVATE kernel_wrapper)

add_executable(case_features EXCLUDE_FROM_ALL case_features_main.cpp)
target_link_libraries(case_features PRIVATE opvet_findings)
