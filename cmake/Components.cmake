# The directories that are unity batches of their own. Every other source is in the batch of its nearest ancestor in this
# list, or else in its target's default batch. Larger batches shorten a full build and lengthen an incremental one. The
# decoder programs use only the batches on the first line, which keeps slow-loading libraries out of them.
set(batch_directories
  octree/core octree/platform loaders/io/file loaders/io/subprocess
  octree/draw octree/index octree/points octree/volume octree/volume/index
  loaders/io/http
  loaders/formats/points loaders/formats/points/csv loaders/formats/points/potree loaders/formats/voxels
  renderer/raster
  app/gui/panels app/gui/tools
  tests/faults tests/program tests/unit tests/window)

# Adds sources, given by absolute path, to `target` as unity batches, so that headers are parsed and templates are
# instantiated once per batch. File-local names must be unique within a batch. Unlike CMake's own batches, these include
# their sources by relative path, which lets ccache share results between checkouts.
function(cairn_add_batches target)
  set(batches "")
  foreach(source IN LISTS ARGN)
    # Highway includes such a file once per instruction set, so it must be a translation unit of its own.
    file(STRINGS "${source}" highway_marker REGEX "^#define HWY_TARGET_INCLUDE")
    if(highway_marker)
      target_sources(${target} PRIVATE "${source}")
      continue()
    endif()
    file(RELATIVE_PATH path "${PROJECT_SOURCE_DIR}" "${source}")
    set(batch ${target})
    foreach(directory IN LISTS batch_directories)
      if(path MATCHES "^${directory}/")
        string(MAKE_C_IDENTIFIER "${target}_${directory}" batch)
      endif()
    endforeach()
    file(RELATIVE_PATH path "${PROJECT_BINARY_DIR}/batches" "${source}")
    string(APPEND includes_${batch} "#include \"${path}\"\n")
    list(APPEND batches ${batch})
  endforeach()
  list(REMOVE_DUPLICATES batches)
  foreach(batch IN LISTS batches)
    file(CONFIGURE OUTPUT "${PROJECT_BINARY_DIR}/batches/${batch}.cpp" CONTENT "${includes_${batch}}")
    target_sources(${target} PRIVATE "${PROJECT_BINARY_DIR}/batches/${batch}.cpp")
  endforeach()
endfunction()

# Creates a target that precompiles the given headers. `LINK` and `OPTIONS` must match the targets that use it.
function(cairn_add_precompiled_header name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "HEADERS;LINK;OPTIONS")
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
    file(CONFIGURE OUTPUT "${PROJECT_BINARY_DIR}/empty.cpp" CONTENT "")
    add_library(${name} OBJECT EXCLUDE_FROM_ALL "${PROJECT_BINARY_DIR}/empty.cpp")
    list(TRANSFORM arg_HEADERS REPLACE ".+" "<\\0>")
    target_precompile_headers(${name} PRIVATE ${arg_HEADERS})
    target_link_libraries(${name} PRIVATE cairn_options ${arg_LINK})
    target_compile_options(${name} PRIVATE ${arg_OPTIONS})
  endif()
endfunction()

# Does nothing with Clang, whose precompiled headers hold absolute paths and so cannot be shared through ccache.
function(cairn_use_precompiled_header target name)
  if(TARGET ${name})
    target_precompile_headers(${target} REUSE_FROM ${name})
  endif()
endfunction()

# Creates the static library `target` from the sources under `directory`, except for decoder programs. Its headers are
# included by their path from the project's root. Only targets that link it can see them, so an include against the
# direction of the dependencies does not compile.
function(cairn_add_component target directory)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/${directory}/*.cpp")
  list(FILTER sources EXCLUDE REGEX "/decoder/[^/]*$")
  add_library(${target} STATIC)
  cairn_add_batches(${target} ${sources})

  set(include_root "${PROJECT_BINARY_DIR}/include/${target}")
  cmake_path(GET directory PARENT_PATH parent)
  file(MAKE_DIRECTORY "${include_root}/${parent}")
  file(CREATE_LINK "${PROJECT_SOURCE_DIR}/${directory}" "${include_root}/${directory}" SYMBOLIC)
  target_include_directories(${target} PUBLIC "${include_root}")
  target_link_libraries(${target} PUBLIC cairn_options)
endfunction()

# Writes the source file `output`, which embeds the given files through the assembler.
function(cairn_embed_files output)
  set(blobs "")
  set(entries "")
  foreach(path IN LISTS ARGN)
    cmake_path(GET path FILENAME file)
    string(MAKE_C_IDENTIFIER "cairn_${file}" symbol)
    string(APPEND blobs "EMBED(${symbol}, \"${path}\")\n")
    string(APPEND entries "    if (name == \"${file}\") return {${symbol}, ${symbol}_end};\n")
  endforeach()
  configure_file("${PROJECT_SOURCE_DIR}/resources/embedded.cpp.in" "${output}" @ONLY)
  set_source_files_properties("${output}" PROPERTIES OBJECT_DEPENDS "${ARGN}")
endfunction()

# OpenVDB's templates have static members, which a program must share with the library.
function(cairn_export_symbols target)
  set_target_properties(${target} PROPERTIES CXX_VISIBILITY_PRESET default VISIBILITY_INLINES_HIDDEN OFF)
endfunction()

# Creates the program that runs `library` in a subprocess, from `directory`/decoder, and appends it to `decoders`.
function(cairn_add_decoder target directory library)
  file(GLOB sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/${directory}/decoder/*.cpp")
  add_executable(${target})
  cairn_add_batches(${target} ${sources})
  target_link_libraries(${target} PRIVATE cairn_formats ${library})
  target_link_options(${target} PRIVATE LINKER:--as-needed)
  set(decoders ${decoders} ${target} PARENT_SCOPE)
endfunction()
