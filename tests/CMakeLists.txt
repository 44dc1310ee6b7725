find_package(benchmark REQUIRED)
find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
find_package(X11 REQUIRED)
pkg_check_modules(test_libraries REQUIRED IMPORTED_TARGET cpp-httplib)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp writers/*.cpp)
add_library(test_support STATIC)
cairn_add_batches(test_support ${support_sources})
target_include_directories(test_support PUBLIC .)
target_link_libraries(test_support PUBLIC cairn_dataset
  PRIVATE PkgConfig::test_libraries PkgConfig::compression PNG::PNG X11::X11 laszip)
target_compile_options(test_support PRIVATE ${light_optimization})

# Tests and benchmark drivers spend their time in the code that they call.
add_library(test_options INTERFACE)
target_compile_options(test_options INTERFACE $<$<CONFIG:Release>:-O0>)

add_library(test_openvdb STATIC oracle/oracle.cpp)
target_link_libraries(test_openvdb PUBLIC test_support PRIVATE openvdb)
target_compile_options(test_openvdb PRIVATE ${light_optimization})
cairn_export_symbols(test_openvdb)

file(GLOB test_sources CONFIGURE_DEPENDS unit/*.cpp program/*.cpp faults/*.cpp window/*.cpp)
add_executable(cairn_tests)
cairn_add_batches(cairn_tests ${test_sources})
target_link_libraries(cairn_tests PRIVATE cairn_cli cairn_gui test_openvdb test_options GTest::gmock GTest::gtest_main rapidcheck)
# The unit tests instantiate the voxel tree, which is too slow without inlining.
set_source_files_properties("${PROJECT_BINARY_DIR}/batches/cairn_tests_tests_unit.cpp"
  PROPERTIES COMPILE_OPTIONS ${light_optimization})
add_dependencies(cairn_tests cairn desktop_files)
include(GoogleTest)
gtest_discover_tests(cairn_tests DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 300 ENVIRONMENT "RC_PARAMS=seed=1")

add_executable(cairn_benchmarks bench/launch_benchmark.cpp bench/selection_benchmark.cpp)
target_link_libraries(cairn_benchmarks PRIVATE cairn_engine test_support test_options benchmark::benchmark_main)
add_dependencies(cairn_benchmarks cairn)

# A separate program, so that it is optimized like Cairn.
add_executable(cairn_voxel_benchmarks bench/voxel_benchmark.cpp)
target_link_libraries(cairn_voxel_benchmarks PRIVATE cairn_dataset openvdb benchmark::benchmark)
cairn_export_symbols(cairn_voxel_benchmarks)

# It links only the renderer and EGL, so that it can be copied to a machine without Cairn's other dependencies.
add_executable(cairn_gpu_benchmark bench/gpu.cpp)
target_link_libraries(cairn_gpu_benchmark PRIVATE cairn_renderer)
target_compile_options(cairn_gpu_benchmark PRIVATE ${light_optimization})
target_link_options(cairn_gpu_benchmark PRIVATE LINKER:--as-needed)

add_library(synthetic_scans STATIC bench/synthetic_scans.cpp)
target_link_libraries(synthetic_scans PUBLIC test_support)
target_compile_options(synthetic_scans PUBLIC ${light_optimization})
add_executable(cairn_workload bench/workload.cpp)
target_link_libraries(cairn_workload PRIVATE synthetic_scans test_openvdb GTest::gmock)
add_executable(cairn_suite)
cairn_add_batches(cairn_suite "${CMAKE_CURRENT_SOURCE_DIR}/bench/suite.cpp" "${CMAKE_CURRENT_SOURCE_DIR}/bench/table.cpp")
target_include_directories(cairn_suite PRIVATE bench)
target_link_libraries(cairn_suite PRIVATE synthetic_scans test_options)
add_dependencies(cairn_suite cairn cairn_workload)

add_subdirectory(fuzz)
