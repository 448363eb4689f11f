# Both are built as a user's test would be: as C++17, from the public headers alone.
# tests/cli/test_kit.py runs the second.
foreach(name kit_test kit_user_program)
  add_executable(${name} ${name}.cpp)
  set_target_properties(${name} PROPERTIES CXX_STANDARD 17)
  target_compile_options(${name} PRIVATE -O0)
  target_link_libraries(${name} PRIVATE opvet::kit GTest::gtest)
  add_dependencies(${name} faulty_delegate sample_delegate)
endforeach()

# This one brings a runtime of its own.
target_link_libraries(kit_test PRIVATE GTest::gtest_main
                      ${OPVET_DEPS_DIR}/classic/pymicro_wakeword/lib/libtensorflowlite_c.so)
target_compile_definitions(kit_test PRIVATE FAULTY="$<TARGET_FILE:faulty_delegate>")
add_test(NAME kit COMMAND kit_test)
