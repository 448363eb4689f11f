# The layout is fixed, so that the programs and the kit find each other wherever the tree is moved
# (src/check/installation.cpp). The wheel and the CPack archive hold the same tree.
set(programs opvet opvet-worker)
if(TARGET op_compat_test)
  list(APPEND programs op_compat_test)
endif()
# In the build folder too: there CMake would keep room for this path with colons, and each of those
# makes the loader take libraries from the working directory.
set_target_properties(${programs} opvet_kit PROPERTIES INSTALL_RPATH $ORIGIN/../lib/opvet
                      BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS ${programs} DESTINATION bin)
install(TARGETS opvet_kit opvet_plugin_api EXPORT opvet DESTINATION lib
        INCLUDES DESTINATION include)
install(DIRECTORY include/opvet DESTINATION include)
install(FILES LICENSE README.md CHANGELOG.md DESTINATION share/doc/opvet OPTIONAL)
install(DIRECTORY docs DESTINATION share/doc/opvet)

include(CMakePackageConfigHelpers)
write_basic_package_version_file(opvet-config-version.cmake COMPATIBILITY SameMinorVersion)
install(EXPORT opvet NAMESPACE opvet:: FILE opvet-config.cmake DESTINATION lib/cmake/opvet)
install(FILES ${PROJECT_BINARY_DIR}/opvet-config-version.cmake DESTINATION lib/cmake/opvet)

if(OPVET_BUNDLE)
  find_file(DLPACK_HEADER dlpack/dlpack.h REQUIRED)
  install(FILES ${DLPACK_HEADER} DESTINATION include/opvet/bundled/dlpack)

  list(TRANSFORM programs REPLACE ".+" "$<TARGET_FILE:\\0>")
  install(CODE "set(programs [[${programs}]])
                set(kit [[$<TARGET_FILE:opvet_kit>]])
                set(headers [[${DLPACK_HEADER}]])")
  install(SCRIPT cmake/bundle.cmake)
endif()

# The wheel depends on the runtime instead.
if(OPVET_BUNDLE AND NOT SKBUILD)
  set(litert ${OPVET_DEPS_DIR}/litert)
  install(FILES ${litert}/ai_edge_litert/libLiteRt.so
                ${litert}/ai_edge_litert/libLiteRtWebGpuAccelerator.so
          DESTINATION lib/opvet/litert/ai_edge_litert OPTIONAL)
  string(REPLACE "ai-edge-litert==" "ai_edge_litert-" release ${opvet_litert_wheels})
  install(FILES ${litert}/${release}.dist-info/licenses/LICENSE
          DESTINATION share/doc/opvet/licenses RENAME ai-edge-litert OPTIONAL)
endif()

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_SYSTEM_NAME linux-${CMAKE_SYSTEM_PROCESSOR})
  set(CPACK_STRIP_FILES ON)
  set(CPACK_SOURCE_GENERATOR "")
  include(CPack)
endif()
