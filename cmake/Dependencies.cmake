find_package(CLI11 REQUIRED)
find_package(CURL 7.87 REQUIRED)
find_package(FastFloat REQUIRED)
find_package(fmt REQUIRED)
find_package(glm REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(OpenGL REQUIRED COMPONENTS OpenGL EGL)
find_package(PkgConfig REQUIRED)
find_package(PNG REQUIRED)
find_package(pugixml REQUIRED)
find_package(Qt6 REQUIRED COMPONENTS Widgets OpenGL)
find_package(TBB REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(compression REQUIRED IMPORTED_TARGET libbrotlidec libbrotlienc libisal liblz4 libzstd zlib)
pkg_check_modules(highway REQUIRED IMPORTED_TARGET libhwy-contrib libhwy)
pkg_check_modules(imgui REQUIRED IMPORTED_TARGET imgui)
pkg_check_modules(keymap REQUIRED IMPORTED_TARGET wayland-client xkbcommon xkbcommon-x11)
pkg_check_modules(proj REQUIRED IMPORTED_TARGET proj)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)

# Debian's OpenVDB has no package file.
find_path(OPENVDB_INCLUDE openvdb/openvdb.h REQUIRED)
find_library(OPENVDB_LIBRARY openvdb REQUIRED)
find_package(Imath REQUIRED)
add_library(openvdb UNKNOWN IMPORTED)
set_target_properties(openvdb PROPERTIES IMPORTED_LOCATION "${OPENVDB_LIBRARY}"
  INTERFACE_INCLUDE_DIRECTORIES "${OPENVDB_INCLUDE}" INTERFACE_LINK_LIBRARIES "Imath::Imath;TBB::tbb")

find_file(INTER_REGULAR Inter-Regular.otf PATHS /usr/share/fonts PATH_SUFFIXES opentype/inter inter REQUIRED)
find_file(INTER_SEMIBOLD Inter-SemiBold.otf PATHS /usr/share/fonts PATH_SUFFIXES opentype/inter inter REQUIRED)
find_file(MATERIAL_ICONS MaterialIcons-Regular.ttf PATHS /usr/share/fonts
  PATH_SUFFIXES truetype/material-design-icons-iconfont material-icons-fonts TTF REQUIRED)

# The OpenGL loader is generated from the specification that comes with glad.
find_program(GLAD glad REQUIRED)
set(glad_dir "${PROJECT_BINARY_DIR}/glad")
add_custom_command(OUTPUT "${glad_dir}/src/gl.c" "${glad_dir}/include/glad/gl.h"
  COMMAND "${GLAD}" --quiet --reproducible --api gl:core=4.3
          --extensions=GL_ARB_gpu_shader_int64,GL_NV_shader_atomic_int64,GL_NVX_gpu_memory_info,GL_ATI_meminfo
          --out-path "${glad_dir}" c
  VERBATIM)
add_library(glad STATIC "${glad_dir}/src/gl.c")
target_include_directories(glad SYSTEM PUBLIC "${glad_dir}/include")

# scripts/setup builds LASzip into .deps if the system has no package of it.
set(laszip_prefix "${PROJECT_SOURCE_DIR}/.deps/laszip")
find_path(LASZIP_INCLUDE laszip/laszip_api.h HINTS "${laszip_prefix}/include" REQUIRED)
find_library(LASZIP_LIBRARY laszip HINTS "${laszip_prefix}/lib" REQUIRED)
add_library(laszip UNKNOWN IMPORTED)
set_target_properties(laszip PROPERTIES
  IMPORTED_LOCATION "${LASZIP_LIBRARY}" INTERFACE_INCLUDE_DIRECTORIES "${LASZIP_INCLUDE}")
