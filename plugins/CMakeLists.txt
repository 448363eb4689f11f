# Each plug-in is built once `scripts/setup NAME` has brought its library. They link nothing of
# opvet's, and see only include/opvet.
file(GLOB ready RELATIVE ${OPVET_DEPS_DIR} CONFIGURE_DEPENDS ${OPVET_DEPS_DIR}/*/.stamp)
list(TRANSFORM ready REPLACE "/.stamp" "")

# Debian's archives are compiled for programs. They go into a library only if it hides their symbols.
file(CONFIGURE OUTPUT exports CONTENT "{ global: opvet_plugin_open; local: *; };\n")

# opvet_plugin(NAME SOURCES...): libNAME_plugin.so
function(opvet_plugin name)
  add_library(${name}_plugin MODULE ${ARGN})
  target_link_libraries(${name}_plugin PRIVATE opvet_plugin_api)
  target_link_options(${name}_plugin PRIVATE
                      LINKER:--no-undefined,--version-script=${CMAKE_CURRENT_BINARY_DIR}/exports)
endfunction()

# arm_compute_plugin(NAME PACKAGE BACKEND SOURCES...), from the package unpacked in that folder.
function(arm_compute_plugin name package backend)
  if(NOT package IN_LIST ready)
    return()
  endif()
  set(usr ${OPVET_DEPS_DIR}/${package}/usr)
  file(GLOB headers ${usr}/include/*)
  file(GLOB archives ${usr}/lib/*/libarm_compute-static.a ${usr}/lib/*/libarm_compute_core-static.a)
  opvet_plugin(${name} arm_compute/plugin.cpp ${ARGN})
  # Release 20.08 has a namespace called `requires`.
  set_target_properties(${name}_plugin PROPERTIES CXX_STANDARD 17)
  target_compile_definitions(${name}_plugin PRIVATE OPVET_BACKEND_HEADER="${backend}.h")
  target_include_directories(${name}_plugin SYSTEM PRIVATE ${headers})
  target_link_libraries(${name}_plugin PRIVATE ${archives} Threads::Threads ${CMAKE_DL_LIBS})
endfunction()

if(CMAKE_SYSTEM_PROCESSOR STREQUAL "aarch64" AND NOT ANDROID)
  arm_compute_plugin(neon20 arm-compute-20.08-arm64 neon)
  arm_compute_plugin(neon24 arm-compute-24.11-arm64 neon arm_compute/newer_runtime.cpp)
endif()
if(CMAKE_CROSSCOMPILING)
  return()
endif()

arm_compute_plugin(opencl arm-compute-24.11 opencl arm_compute/newer_runtime.cpp
                   arm_compute/pocl_adapter.cpp)

if("opencv" IN_LIST ready)
  find_path(OPENCV_HEADERS opencv2/imgproc.hpp PATH_SUFFIXES opencv4 REQUIRED)
  opvet_plugin(opencv opencv/resize.cpp)
  target_include_directories(opencv_plugin SYSTEM PRIVATE ${OPENCV_HEADERS})
  target_link_libraries(opencv_plugin PRIVATE opencv_imgproc opencv_core)
endif()

if("gles" IN_LIST ready)
  opvet_plugin(gles gles/context.cpp gles/scale.cpp)
  target_link_libraries(gles_plugin PRIVATE EGL GLESv2)
endif()

if("arm-compute-20.08-source" IN_LIST ready)
  include(arm_compute/gles.cmake)
endif()
