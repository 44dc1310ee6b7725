if(CAIRN_SANITIZER MATCHES "address|fuzzer")
  set(sanitizer_flags -fsanitize=address,undefined -fno-sanitize-recover=all)
  # Coverage instrumentation doubles the compile time, and replaying inputs does not need it.
  if(CAIRN_SANITIZER STREQUAL fuzzer)
    list(APPEND sanitizer_flags -fsanitize=fuzzer-no-link)
  endif()
elseif(CAIRN_SANITIZER STREQUAL thread)
  set(sanitizer_flags -fsanitize=thread)

  # ThreadSanitizer cannot see the synchronization inside TBB's library, so headers that use std::thread replace TBB's.
  # An absolute path in them would keep checkouts from sharing ccache's results.
  file(RELATIVE_PATH replacement "${PROJECT_BINARY_DIR}/tbb_replacement/tbb" "${PROJECT_SOURCE_DIR}/tests/fuzz/tbb_on_threads.h")
  foreach(header enumerable_thread_specific info parallel_for parallel_for_each task_arena)
    file(CONFIGURE OUTPUT "${PROJECT_BINARY_DIR}/tbb_replacement/tbb/${header}.h" CONTENT "#include \"${replacement}\"\n")
  endforeach()
  target_include_directories(cairn_options INTERFACE "${PROJECT_BINARY_DIR}/tbb_replacement")
endif()

if(sanitizer_flags)
  target_compile_options(cairn_options INTERFACE ${sanitizer_flags} -gline-tables-only -D_GLIBCXX_ASSERTIONS)
  # Except for fuzzing, only the targets that process points repay the time that optimizing them takes.
  set(is_hot_target $<IN_LIST:$<TARGET_PROPERTY:NAME>,cairn_octree$<SEMICOLON>cairn_formats>)
  target_compile_options(cairn_options INTERFACE
    $<IF:$<OR:${is_hot_target},$<STREQUAL:${CAIRN_SANITIZER},fuzzer>>,-O1,-O0>)
  target_link_options(cairn_options INTERFACE ${sanitizer_flags})
endif()
