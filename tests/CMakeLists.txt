find_package(GTest REQUIRED)

# Holds the precompiled headers, so that no test program has to wait for another.
file(CONFIGURE OUTPUT empty.cpp CONTENT "")
add_library(test_headers OBJECT ${CMAKE_CURRENT_BINARY_DIR}/empty.cpp)
target_compile_options(test_headers PRIVATE -O0)
set_target_properties(test_headers PROPERTIES POSITION_INDEPENDENT_CODE OFF) # As for a program.
target_link_libraries(test_headers PRIVATE GTest::gtest)
opvet_precompile(test_headers tests ${opvet_system_headers} <gtest/gtest.h>)

file(GLOB folders CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(file ${folders})
  cmake_path(GET file PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
