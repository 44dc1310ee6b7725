cmake_minimum_required(VERSION 3.25)
project(Cairn VERSION 0.1.0 LANGUAGES C CXX)

# The code has no warnings with the toolchain that CI uses, so every script can build with the same flags and share
# ccache's results. Other toolchains have other warnings, which should not stop a build.
set(is_reference_toolchain OFF)
if("${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION} ${CMAKE_SYSTEM_PROCESSOR}" MATCHES "^GNU 12\\..* x86_64$")
  set(is_reference_toolchain ON)
endif()

option(CAIRN_TESTS "Build the tests and benchmarks" OFF)
option(CAIRN_STRICT "Treat warnings as errors" ${is_reference_toolchain})
set(CAIRN_SANITIZER "" CACHE STRING "address (with undefined behavior), fuzzer (also coverage) or thread; needs Clang")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
# -O2 with the vectorizer's full cost model compiles in three quarters of the time of -O3, which only some code needs.
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
add_compile_options($<$<CXX_COMPILER_ID:GNU>:-fvect-cost-model=dynamic>)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
# A library's sources need only the headers of its dependencies, so they need not wait for those to be built.
set(CMAKE_OPTIMIZE_DEPENDENCIES ON)

find_program(CCACHE ccache)
if(CCACHE)
  # The first two settings let checkouts share the cache. The others are what precompiled headers require.
  set(CMAKE_CXX_COMPILER_LAUNCHER env "CCACHE_BASEDIR=${PROJECT_SOURCE_DIR}" CCACHE_NOHASHDIR=1 CCACHE_DEPEND=1
    CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_ctime,include_file_mtime "${CCACHE}")
endif()

include(cmake/Components.cmake)
include(cmake/Dependencies.cmake)

add_library(cairn_options INTERFACE)
target_compile_definitions(cairn_options INTERFACE CAIRN_VERSION="${PROJECT_VERSION}" ZLIB_CONST)
# Programs get -fPIC too, because a precompiled header needs the same flags everywhere.
target_compile_options(cairn_options INTERFACE -fPIC)
# Neither flag changes a result; both let loops be vectorized.
target_compile_options(cairn_options INTERFACE -fno-math-errno -fno-trapping-math)
# Voxel lookup counts bits. Every x86-64 processor since 2008 has the instruction.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  target_compile_options(cairn_options INTERFACE -mpopcnt)
endif()
if(CAIRN_STRICT)
  target_compile_options(cairn_options INTERFACE -Wall -Wextra -Wconversion -Werror)
endif()

include(cmake/Sanitizers.cmake)

# For code that is not on a hot path. It compiles in half the time.
set(light_optimization $<$<CONFIG:Release>:-O1>)

set(common_headers algorithm array atomic bitset chrono condition_variable filesystem functional future map memory
  mutex numeric optional ranges set span stop_token string thread unordered_map variant vector
  fmt/format.h glm/glm.hpp)
cairn_add_precompiled_header(common_pch HEADERS ${common_headers} tbb/parallel_for.h LINK fmt::fmt TBB::tbb)
cairn_add_precompiled_header(qt_pch HEADERS ${common_headers} QApplication QPainter QWidget
  LINK fmt::fmt Qt6::Widgets OPTIONS ${light_optimization} -DQT_NO_KEYWORDS)

file(GLOB embedded CONFIGURE_DEPENDS shaders/* resources/*.txt)
cairn_embed_files("${PROJECT_BINARY_DIR}/embedded.cpp" ${embedded} "${INTER_REGULAR}" "${INTER_SEMIBOLD}"
  "${MATERIAL_ICONS}")
cairn_add_component(cairn_resources resources)
target_sources(cairn_resources PRIVATE "${PROJECT_BINARY_DIR}/embedded.cpp")
# ccache cannot see the files that the assembler reads.
set_target_properties(cairn_resources PROPERTIES CXX_COMPILER_LAUNCHER "")

cairn_add_component(cairn_octree octree)
target_link_libraries(cairn_octree PUBLIC glm::glm fmt::fmt TBB::tbb PkgConfig::highway Threads::Threads)

cairn_add_component(cairn_io loaders/io)
target_link_libraries(cairn_io PUBLIC cairn_octree nlohmann_json::nlohmann_json
  PRIVATE CURL::libcurl FastFloat::fast_float PkgConfig::compression PkgConfig::xxhash)

cairn_add_component(cairn_crs loaders/crs)
target_link_libraries(cairn_crs PUBLIC cairn_io PRIVATE PkgConfig::proj)

cairn_add_component(cairn_formats loaders/formats)
target_link_libraries(cairn_formats PUBLIC cairn_crs PRIVATE cairn_resources pugixml::pugixml laszip)

cairn_add_decoder(cairn-laz loaders/formats/points/laz laszip)
cairn_add_decoder(cairn-vdb loaders/formats/voxels/vdb openvdb)
cairn_export_symbols(cairn-vdb)

cairn_add_component(cairn_dataset loaders/dataset)
target_link_libraries(cairn_dataset PUBLIC cairn_formats)

cairn_add_component(cairn_renderer renderer)
target_link_libraries(cairn_renderer PUBLIC cairn_octree cairn_resources glad PRIVATE OpenGL::EGL)

cairn_add_component(cairn_engine app/engine)
target_link_libraries(cairn_engine PUBLIC cairn_dataset cairn_renderer)

cairn_add_component(cairn_images app/images)
target_link_libraries(cairn_images PUBLIC cairn_engine PRIVATE PNG::PNG Qt6::Widgets)

cairn_add_component(cairn_cli app/cli)
target_link_libraries(cairn_cli PUBLIC cairn_images PRIVATE CLI11::CLI11)
target_compile_options(cairn_cli PRIVATE ${light_optimization})

cairn_add_component(cairn_gui app/gui)
target_link_libraries(cairn_gui PUBLIC cairn_images PRIVATE Qt6::Widgets Qt6::OpenGL PkgConfig::imgui PkgConfig::keymap)

foreach(target cairn_octree cairn_io cairn_crs cairn_formats cairn_dataset cairn_renderer cairn_engine cairn_cli)
  cairn_use_precompiled_header(${target} common_pch)
endforeach()
foreach(target cairn_images cairn_gui)
  target_compile_options(${target} PRIVATE ${light_optimization} -DQT_NO_KEYWORDS)
  cairn_use_precompiled_header(${target} qt_pch)
endforeach()

# Text parsing and voxel indexing are a tenth faster with -O3.
if(NOT CAIRN_SANITIZER)
  target_compile_options(cairn_formats PRIVATE $<$<CONFIG:Release>:-O3>)
  set_source_files_properties("${PROJECT_BINARY_DIR}/batches/cairn_octree_octree_volume_index.cpp"
    PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)
endif()

add_executable(cairn app/main.cpp)
target_link_libraries(cairn PRIVATE cairn_cli cairn_gui)
cairn_use_precompiled_header(cairn common_pch)
add_dependencies(cairn ${decoders})

add_subdirectory(packaging)

if(CAIRN_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
