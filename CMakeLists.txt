cmake_minimum_required(VERSION 3.25)
project(opvet VERSION 0.1.0 LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
string(REPLACE "-O3" "-O2" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")

option(OPVET_TESTS "Build the tests and benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(OPVET_WORKER_ONLY "Build only opvet-worker and plug-ins" ${CMAKE_CROSSCOMPILING})
set(OPVET_DEPS_DIR ${PROJECT_SOURCE_DIR}/.deps CACHE PATH "Where scripts/setup put the runtimes")

# No contraction: a case's data must be the same bits on machines with and without FMA.
add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers -Wno-sign-compare
                    -ffp-contract=off -fno-math-errno)

find_package(Threads REQUIRED)

add_library(opvet_plugin_api INTERFACE)
target_include_directories(opvet_plugin_api INTERFACE include)

include(cmake/module.cmake)
if(OPVET_WORKER_ONLY)
  include(cmake/worker_only.cmake)
  return()
endif()

find_package(fmt REQUIRED)
find_package(FlatBuffers REQUIRED)
foreach(folder graph tflite oracle ops cases subjects worker settings report check findings model bench review cli kit)
  add_subdirectory(src/${folder})
endforeach()
add_subdirectory(examples)
add_subdirectory(plugins)

if(OPVET_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(benchmarks/mutation)
  add_subdirectory(benchmarks/speed)
  add_subdirectory(benchmarks/timing)
endif()
