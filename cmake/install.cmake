# What `cmake --install` puts where, and the .deb that `cpack` makes of it. All paths are relative, so a prefix can move.
#
# The components are "library", "development" and "cli". A package that carries its own copy of the library takes the
# first alone, and with CMAKE_PLATFORM_NO_VERSIONED_SONAME gets one file and no links.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

install(TARGETS recsys EXPORT recsys
  LIBRARY COMPONENT library NAMELINK_COMPONENT development
  INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(FILES include/recsys_c.h bindings/cpp/include/recsys.hpp TYPE INCLUDE COMPONENT development)

if(RECSYS_BUILD_CLI)
  # One path serves in the build folder too. CMake would otherwise pad it there with the current folder.
  file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
  set_target_properties(recsys_cli PROPERTIES
    INSTALL_RPATH "$ORIGIN/${bin_to_lib};$ORIGIN/../lib" BUILD_WITH_INSTALL_RPATH ON)
  install(TARGETS recsys_cli RUNTIME COMPONENT cli)
endif()

set(config_dir ${CMAKE_INSTALL_LIBDIR}/cmake/recsys)
install(EXPORT recsys FILE recsys-config.cmake NAMESPACE recsys:: DESTINATION ${config_dir} COMPONENT development)
write_basic_package_version_file(recsys-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/recsys-config-version.cmake DESTINATION ${config_dir} COMPONENT development)

file(RELATIVE_PATH pkgconfig_to_include ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/recsys.pc.in recsys.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/recsys.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig COMPONENT development)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_STRIP_FILES ON)
  set(CPACK_PACKAGE_CONTACT "The recsys project" CACHE STRING "The maintainer that the .deb names")
  set(CPACK_PACKAGE_DESCRIPTION
    "One shared library and one file that turn events into recommendations,\nwith its headers and its command line.")
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION libs)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
  set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${PROJECT_SOURCE_DIR}/cmake/debian/triggers)
  set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
  include(CPack)
endif()
