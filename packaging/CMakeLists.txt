include(GNUInstallDirs)

# The programs and LASzip share one directory, so that each finds the others under any prefix.
set(private_dir lib/cairn)
set_target_properties(cairn ${decoders} PROPERTIES INSTALL_RPATH "$ORIGIN")
install(TARGETS cairn ${decoders} DESTINATION ${private_dir})
file(CREATE_LINK "../${private_dir}/cairn" "${CMAKE_CURRENT_BINARY_DIR}/cairn" SYMBOLIC)
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/cairn" DESTINATION bin)

set(doc_dir "${CMAKE_INSTALL_DATADIR}/doc/cairn")
install(FILES ../README.md ../CHANGELOG.md ../LICENSE DESTINATION "${doc_dir}")
install(DIRECTORY ../docs DESTINATION "${doc_dir}")
file(READ ../LICENSE license)
configure_file(copyright.in copyright @ONLY)
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/copyright" DESTINATION "${doc_dir}")

# The licenses of the code and fonts that are compiled into the programs.
foreach(package fonts-inter fonts-material-design-icons-iconfont libcli11-dev libfast-float-dev libglm-dev libimgui-dev
    nlohmann-json3-dev python3-glad)
  install(FILES "/usr/share/doc/${package}/copyright" DESTINATION "${doc_dir}/licenses" RENAME "${package}" OPTIONAL)
endforeach()

cmake_path(IS_PREFIX laszip_prefix "${LASZIP_LIBRARY}" bundles_laszip)
if(bundles_laszip)
  file(GLOB laszip_files "${laszip_prefix}/lib/liblaszip.so.*")
  install(FILES ${laszip_files} DESTINATION ${private_dir})
  install(FILES "${laszip_prefix}/copyright" DESTINATION "${doc_dir}/licenses" RENAME laszip)
endif()

file(GLOB generator_sources CONFIGURE_DEPENDS *.cpp)
add_executable(cairn_desktop_files)
cairn_add_batches(cairn_desktop_files ${generator_sources})
target_include_directories(cairn_desktop_files PRIVATE .)
target_link_libraries(cairn_desktop_files PRIVATE cairn_cli CLI11::CLI11)
target_compile_options(cairn_desktop_files PRIVATE -O0)
add_custom_command(OUTPUT share/applications/cairn.desktop COMMAND cairn_desktop_files share
  COMMAND gzip -9nf share/man/man1/cairn.1
  DEPENDS cairn_desktop_files VERBATIM)
add_custom_target(desktop_files ALL DEPENDS share/applications/cairn.desktop)
install(DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/share/" DESTINATION "${CMAKE_INSTALL_DATADIR}")

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME cairn)
set(CPACK_PACKAGE_CONTACT "The Cairn project <packages@cairn.invalid>")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "viewer for point clouds and voxel volumes of any size")
set(CPACK_PACKAGE_DESCRIPTION "Cairn opens LiDAR scans, octrees and voxels from a file, a directory or a URL,
with no conversion step, on a GPU or without one. It measures, clips, cuts
profiles, exports and converts, in a window or on the command line.")
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
  OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION graphics)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)

# These are loaded at run time, so dpkg-shlibdeps cannot find them.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "ca-certificates, qt6-qpa-plugins, libegl-mesa0, libglx-mesa0, libgl1-mesa-dri")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "qt6-wayland, bash-completion")
include(CPack)
