# Run at install time. Copies the shared libraries that `programs` and `kit` need and that a Linux
# machine may lack, so that the installed tree needs no package.
file(GET_RUNTIME_DEPENDENCIES EXECUTABLES ${programs} LIBRARIES ${kit}
     RESOLVED_DEPENDENCIES_VAR libraries
     PRE_EXCLUDE_REGEXES "^ld-" "^lib(c|m|mvec|dl|rt|pthread|gcc_s|stdc\\+\\+|z|opvet_kit)\\.so")
foreach(library ${libraries})
  cmake_path(GET library FILENAME name)
  file(REAL_PATH ${library} library) # A wheel cannot hold links.
  file(INSTALL ${library} DESTINATION ${CMAKE_INSTALL_PREFIX}/lib/opvet TYPE FILE RENAME ${name})
  list(APPEND copied ${library})
endforeach()

# The licences of those, and of the libraries that are compiled in.
execute_process(COMMAND dpkg-query --search ${copied} ${headers} OUTPUT_VARIABLE owners ERROR_QUIET)
string(REGEX REPLACE ":[^\n]*\n" ";" packages "${owners}")
foreach(package ${packages} libb64-dev libcli11-dev libflatbuffers-dev libgtest-dev libxxhash-dev)
  file(REAL_PATH /usr/share/doc/${package}/copyright licence)
  file(INSTALL ${licence} DESTINATION ${CMAKE_INSTALL_PREFIX}/share/doc/opvet/licenses
       TYPE FILE RENAME ${package} OPTIONAL)
endforeach()
