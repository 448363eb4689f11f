file(GLOB modules CONFIGURE_DEPENDS test_*.py)
foreach(module ${modules})
  cmake_path(GET module STEM name)
  string(REPLACE "test_" "cli_" name ${name})
  add_test(NAME ${name} COMMAND ${OPVET_DEPS_DIR}/venv/bin/python -B -m pytest ${module})
  set_tests_properties(${name} PROPERTIES TIMEOUT 600 ENVIRONMENT
                       "OPVET_BUILD_DIR=${PROJECT_BINARY_DIR};OPVET_DEPS_DIR=${OPVET_DEPS_DIR}")
endforeach()
