cmake_minimum_required(VERSION 3.25)
project(opvet VERSION 0.1.0 LANGUAGES NONE)

option(OPVET_TESTS "Build the tests and benchmarks" OFF)
option(OPVET_EXAMPLES "Build the examples and plug-ins" ${PROJECT_IS_TOP_LEVEL})
option(OPVET_INSTALL "Make install rules" ${PROJECT_IS_TOP_LEVEL})
option(OPVET_BUNDLE "Install the runtime and the libraries that opvet needs along with it" ON)
option(OPVET_WORKER_ONLY "Build only opvet-worker and plug-ins" ${CMAKE_CROSSCOMPILING})
set(OPVET_SANITIZE "" CACHE STRING "Sanitizers to build with: address,undefined or thread")
set(OPVET_DEPS_DIR ${PROJECT_SOURCE_DIR}/.deps CACHE PATH "Where scripts/setup put the runtimes")

if(NOT OPVET_WORKER_ONLY)
  include(cmake/prerequisites.cmake)
endif()
enable_language(CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
string(REPLACE "-O3" "-O2" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")
if(NOT CMAKE_BUILD_TYPE AND PROJECT_IS_TOP_LEVEL)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
elseif(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  # The build type is the parent project's to choose, but an unoptimised oracle is very slow.
  string(APPEND CMAKE_CXX_FLAGS " ${CMAKE_CXX_FLAGS_RELEASE}")
endif()

# No contraction: a case's data must be the same bits on machines with and without FMA.
# The last three flags change no value, and let the loops of graph/vectorized.h be vectorised.
add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers -Wno-sign-compare
                    -ffp-contract=off -fno-math-errno -fno-trapping-math -fopenmp-simd)
if(OPVET_SANITIZE)
  add_compile_options(-fsanitize=${OPVET_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer
                      -g1)
  add_link_options(-fsanitize=${OPVET_SANITIZE})
endif()

find_package(Threads REQUIRED)

add_library(opvet_plugin_api INTERFACE)
add_library(opvet::plugin ALIAS opvet_plugin_api)
set_target_properties(opvet_plugin_api PROPERTIES EXPORT_NAME plugin)
target_compile_features(opvet_plugin_api INTERFACE cxx_std_17)
target_include_directories(opvet_plugin_api INTERFACE
                           $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)

include(cmake/module.cmake)
if(OPVET_WORKER_ONLY)
  include(cmake/worker_only.cmake)
  return()
endif()

include(cmake/runtimes.cmake)
find_package(fmt REQUIRED)
find_package(FlatBuffers REQUIRED)
foreach(folder graph tflite oracle ops cases subjects worker settings report check findings expectations check_run model bench review support html cli kit)
  add_subdirectory(src/${folder})
endforeach()

if(OPVET_EXAMPLES OR OPVET_TESTS)
  add_subdirectory(examples)
  add_subdirectory(plugins)
endif()
if(OPVET_INSTALL)
  include(cmake/install.cmake)
endif()

if(OPVET_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(benchmarks/mutation)
  add_subdirectory(benchmarks/speed)
  add_subdirectory(benchmarks/timing)
endif()
