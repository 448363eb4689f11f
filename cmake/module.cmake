include(${CMAKE_CURRENT_LIST_DIR}/precompiled.cmake)

# opvet_module(NAME [OBJECT] [USES targets...]): the library opvet_NAME, from every source file
# below the calling folder but those named *_main.cpp. Globbing lets a new operator be one new file.
function(opvet_module name)
  cmake_parse_arguments(ARG "OBJECT" "" "USES" ${ARGN})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  list(FILTER sources EXCLUDE REGEX "_main\\.cpp$")
  if(ARG_OBJECT)
    # Operators register themselves, so no object file may be dropped as unreferenced.
    add_library(opvet_${name} OBJECT ${sources})
    target_link_libraries(opvet_${name} INTERFACE
                          "$<FILTER:$<TARGET_OBJECTS:opvet_${name}>,EXCLUDE,[.][gp]ch$>")
  else()
    add_library(opvet_${name} STATIC ${sources})
  endif()
  target_include_directories(opvet_${name} PUBLIC ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(opvet_${name} PUBLIC ${ARG_USES})
  # The kit shares a process with its user's own FlatBuffers and fmt, which must not replace ours.
  set_target_properties(opvet_${name} PROPERTIES CXX_VISIBILITY_PRESET hidden
                                                 VISIBILITY_INLINES_HIDDEN ON)
  if(name STREQUAL "ops")
    opvet_precompile(opvet_${name} operators <ops/definition.h>)
  else()
    opvet_precompile(opvet_${name} modules ${opvet_system_headers} <fmt/format.h> <graph/error.h>
                     <graph/graph.h>)
  endif()
endfunction()

# opvet_test(NAME USES targets...): the GoogleTest program NAME_test, from tests/NAME/*.cpp.
function(opvet_test name)
  cmake_parse_arguments(ARG "" "" "USES" ${ARGN})
  file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/tests/${name}/*.cpp)
  add_executable(${name}_test ${sources})
  target_include_directories(${name}_test PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  # GoogleTest's macros take several times as long to compile when optimised.
  target_compile_options(${name}_test PRIVATE -O0)
  target_link_libraries(${name}_test PRIVATE GTest::gtest_main ${ARG_USES})
  opvet_precompile(${name}_test tests)
  add_test(NAME ${name} COMMAND ${name}_test)
endfunction()

# opvet_pytest(PREFIX): a test PREFIX_NAME for each test_NAME.py in the calling folder.
function(opvet_pytest prefix)
  set(seconds 900)
  if(OPVET_SANITIZE)
    set(seconds 3600)
  endif()
  file(GLOB modules CONFIGURE_DEPENDS test_*.py)
  foreach(module ${modules})
    cmake_path(GET module STEM name)
    string(REPLACE "test_" "${prefix}_" name ${name})
    add_test(NAME ${name} COMMAND ${OPVET_DEPS_DIR}/venv/bin/python -B -m pytest ${module})
    set_tests_properties(${name} PROPERTIES TIMEOUT ${seconds} ENVIRONMENT
                         "OPVET_BUILD_DIR=${PROJECT_BINARY_DIR};OPVET_DEPS_DIR=${OPVET_DEPS_DIR}")
  endforeach()
endfunction()
