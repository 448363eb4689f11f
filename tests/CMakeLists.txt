find_package(GTest REQUIRED)

file(GLOB folders CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(file ${folders})
  cmake_path(GET file PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
