opvet_module(expectations USES opvet_findings)

# The known defects are compiled in, as pairs of a name and a string literal.
file(GLOB files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/expectations/*/*.txt)
set(pairs "")
foreach(file ${files})
  file(RELATIVE_PATH name ${PROJECT_SOURCE_DIR}/expectations ${file})
  file(READ ${file} text)
  string(APPEND pairs "{\"${name}\", R\"opvet(${text})opvet\"},\n")
endforeach()
file(CONFIGURE OUTPUT expectations/shipped_files.inc CONTENT "@pairs@" @ONLY)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${files})
target_include_directories(opvet_expectations PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
