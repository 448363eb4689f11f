file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
# Only the benchmark needs it, and score.py builds it.
add_library(mutation_delegate MODULE EXCLUDE_FROM_ALL ${sources})
target_include_directories(mutation_delegate PRIVATE .)
target_link_libraries(mutation_delegate PRIVATE kernel_wrapper)
