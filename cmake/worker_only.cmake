# The worker needs only headers of its three libraries, and the build machine's serve any target.
# They are linked into one folder, so that a cross compiler sees no other header of that machine.
set(headers ${PROJECT_BINARY_DIR}/include)
file(MAKE_DIRECTORY ${headers})
foreach(library fmt flatbuffers dlpack)
  find_file(${library}_HEADERS ${library} PATHS /usr/include NO_CMAKE_FIND_ROOT_PATH NO_DEFAULT_PATH
            REQUIRED)
  file(CREATE_LINK ${${library}_HEADERS} ${headers}/${library} SYMBOLIC)
endforeach()
include_directories(SYSTEM ${headers})

add_library(flatbuffers::flatbuffers INTERFACE IMPORTED)

# fmt's headers hold its whole implementation. It is compiled once, as FMT_HEADER_ONLY would compile
# it again in every file that formats.
file(CONFIGURE OUTPUT fmt.cpp CONTENT [[
#include <fmt/format-inl.h>
namespace fmt::detail {
template thousands_sep_result<char> thousands_sep_impl(locale_ref);
template char decimal_point_impl(locale_ref);
}
]])
add_library(fmt STATIC ${PROJECT_BINARY_DIR}/fmt.cpp)
add_library(fmt::fmt ALIAS fmt)

foreach(folder graph tflite subjects worker)
  add_subdirectory(src/${folder})
endforeach()
add_subdirectory(plugins)
