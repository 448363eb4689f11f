file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "_main\\.cpp$")
add_library(mutation_delegate MODULE ${sources})
target_include_directories(mutation_delegate PRIVATE .)
target_link_libraries(mutation_delegate PRIVATE kernel_wrapper)

# Only the benchmark needs this, and score.py builds it.
add_executable(case_features EXCLUDE_FROM_ALL case_features_main.cpp)
target_link_libraries(case_features PRIVATE opvet_findings)
