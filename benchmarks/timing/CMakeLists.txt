add_library(spin_delegate MODULE spin_delegate.cpp)
target_link_libraries(spin_delegate PRIVATE kernel_wrapper)

# Only measure.py needs it, and builds it.
find_package(benchmark REQUIRED)
add_executable(timing_overhead EXCLUDE_FROM_ALL overhead.cpp)
target_link_libraries(timing_overhead PRIVATE opvet_subjects benchmark::benchmark_main)
