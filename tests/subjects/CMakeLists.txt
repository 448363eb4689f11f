# Hand-made jobs, and the paths of what they run on. The worker's tests use them too.
add_library(sample_jobs STATIC support/sample_jobs.cpp)
target_include_directories(sample_jobs PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_compile_options(sample_jobs PRIVATE -O0)
target_compile_definitions(sample_jobs PRIVATE DEPS_DIR="${OPVET_DEPS_DIR}"
                                               BUILD_DIR="${PROJECT_BINARY_DIR}")
target_link_libraries(sample_jobs PUBLIC opvet_worker GTest::gtest)
add_dependencies(sample_jobs opvet-worker faulty_delegate sample_delegate)

opvet_test(subjects USES sample_jobs)

add_library(reflagged_delegate MODULE support/reflagged_delegate.cpp)
target_include_directories(reflagged_delegate PRIVATE ${PROJECT_SOURCE_DIR}/src)
add_dependencies(subjects_test reflagged_delegate)
