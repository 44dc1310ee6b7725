add_executable(cairn_seeds seeds.cpp)
target_link_libraries(cairn_seeds PRIVATE test_openvdb test_options GTest::gmock)
add_dependencies(cairn_seeds cairn)

# Only the sanitizer builds link these two. The regular build compiles them for the warnings and the linter.
add_library(fuzz_targets OBJECT)
cairn_add_batches(fuzz_targets "${CMAKE_CURRENT_SOURCE_DIR}/memory_file.cpp" "${CMAKE_CURRENT_SOURCE_DIR}/targets.cpp")
target_include_directories(fuzz_targets PRIVATE .)
target_link_libraries(fuzz_targets PUBLIC cairn_engine PkgConfig::compression PRIVATE test_options)
add_library(tbb_on_threads OBJECT tbb_on_threads.cpp)
target_link_libraries(tbb_on_threads PRIVATE cairn_options)

if(CAIRN_SANITIZER MATCHES "address|fuzzer")
  # libFuzzer refuses a program that has no coverage at all.
  target_compile_options(fuzz_targets PRIVATE -fsanitize=fuzzer-no-link)
  add_executable(cairn_fuzz)
  target_link_libraries(cairn_fuzz PRIVATE fuzz_targets -fsanitize=fuzzer)
elseif(CAIRN_SANITIZER STREQUAL thread)
  set(race_tests concurrency_test.cpp http_client_test.cpp indexer_test.cpp streamer_test.cpp)
  list(TRANSFORM race_tests PREPEND "${PROJECT_SOURCE_DIR}/tests/unit/")
  add_executable(cairn_race_tests)
  cairn_add_batches(cairn_race_tests ${race_tests})
  target_link_libraries(cairn_race_tests PRIVATE tbb_on_threads test_support GTest::gmock GTest::gtest_main rapidcheck)
endif()
