add_executable(oracle_probe oracle_probe_main.cpp)
target_link_libraries(oracle_probe PRIVATE opvet_check)

file(GLOB modules CONFIGURE_DEPENDS test_*.py)
foreach(module ${modules})
  cmake_path(GET module STEM name)
  string(REPLACE "test_" "ops_" name ${name})
  add_test(NAME ${name} COMMAND ${OPVET_DEPS_DIR}/venv/bin/python -B -m pytest ${module})
  set_tests_properties(${name} PROPERTIES TIMEOUT 900 ENVIRONMENT
                       "OPVET_BUILD_DIR=${PROJECT_BINARY_DIR};OPVET_DEPS_DIR=${OPVET_DEPS_DIR}")
endforeach()
