option(OPVET_LIBFUZZER "Build for tests/fuzz/run, which also sets the compiler and its flags" OFF)

add_library(fuzz_targets STATIC targets.cpp seeds.cpp mutations.cpp)
if(OPVET_LIBFUZZER)
  # Only these of the larger modules, as a sanitized build is slow.
  set(needed check/case_forms.cpp check/graph_judge.cpp check/workload.cpp model/npy_reader.cpp)
  list(TRANSFORM needed PREPEND ${PROJECT_SOURCE_DIR}/src/)
  target_sources(fuzz_targets PRIVATE ${needed})
  target_link_libraries(fuzz_targets PUBLIC opvet_cases opvet_tflite)
else()
  target_link_libraries(fuzz_targets PUBLIC opvet_model)
endif()

add_executable(fuzz_test fuzz_test_main.cpp)
target_link_libraries(fuzz_test PRIVATE fuzz_targets)
foreach(reader model npy line)
  add_test(NAME fuzz_${reader} COMMAND fuzz_test mutate ${reader} 10000)
endforeach()

# Compiled in every build, so that it is kept in order, but linked only with libFuzzer.
add_library(fuzz_entry OBJECT libfuzzer_entry.cpp)
target_link_libraries(fuzz_entry PUBLIC fuzz_targets)
if(OPVET_LIBFUZZER)
  add_executable(fuzzer)
  target_link_libraries(fuzzer PRIVATE fuzz_entry)
  target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
endif()
