# scripts/setup pins the wheels. An installed opvet names the same ones when it misses them.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS scripts/setup)
foreach(folder litert openvino)
  file(STRINGS scripts/setup line REGEX "provide ${folder} wheels ")
  string(REGEX REPLACE ".* wheels " "" opvet_${folder}_wheels "${line}")
endforeach()

# How programs in the build folder find them. No path is compiled in, or installed copies would
# go on using the checkout's.
file(CREATE_LINK ${OPVET_DEPS_DIR} ${PROJECT_BINARY_DIR}/opvet-deps SYMBOLIC)
