# A user's project, which takes opvet from a git URL if it is given one, and else from a package.
cmake_minimum_required(VERSION 3.25)
project(consumer CXX)

find_package(GTest REQUIRED)
if(OPVET_URL)
  include(FetchContent)
  FetchContent_Declare(opvet GIT_REPOSITORY ${OPVET_URL} GIT_TAG main ${OPVET_FOLDERS})
  FetchContent_MakeAvailable(opvet)
else()
  find_package(opvet 0.1 REQUIRED)
endif()

add_library(relu_plugin MODULE relu_plugin.cpp)
target_link_libraries(relu_plugin PRIVATE opvet::plugin)

add_executable(delegate_test delegate_test.cpp)
target_link_libraries(delegate_test PRIVATE opvet::kit GTest::gtest)
