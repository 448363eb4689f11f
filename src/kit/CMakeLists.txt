file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(opvet_kit SHARED ${sources})
add_library(opvet::kit ALIAS opvet_kit)
set_target_properties(opvet_kit PROPERTIES EXPORT_NAME kit CXX_VISIBILITY_PRESET hidden
                                           LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_include_directories(opvet_kit PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_compile_features(opvet_kit INTERFACE cxx_std_17)
# This code only passes work on to the modules, and takes several times as long to compile optimised.
target_compile_options(opvet_kit PRIVATE -O0)
# Not GoogleTest: the headers' inline code uses the version that the test program has.
target_link_libraries(opvet_kit PRIVATE opvet_cli)
# Debian's static FlatBuffers is not position-independent, so the shared one must come first.
if(TARGET flatbuffers::flatbuffers_shared)
  target_link_libraries(opvet_kit PRIVATE -Wl,--push-state,--no-as-needed
                        $<TARGET_FILE:flatbuffers::flatbuffers_shared> -Wl,--pop-state)
endif()
target_link_options(opvet_kit PRIVATE LINKER:--no-undefined
                    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)

find_package(GTest)
if(GTest_FOUND)
  add_executable(op_compat_test op_compat/group_run.cpp op_compat/op_compat_test_main.cpp)
  target_link_libraries(op_compat_test PRIVATE opvet_cli GTest::gtest)
  add_dependencies(op_compat_test opvet-worker)
  target_compile_options(op_compat_test PRIVATE -O0)
endif()
