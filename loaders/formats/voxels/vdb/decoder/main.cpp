// Usage: cairn-vdb FILE_SIZE GRID. The decoder process that runs OpenVDB for Cairn.

#include "loaders/formats/voxels/vdb/decoder/grid_sender.h"
#include "loaders/io/subprocess/decoder_runtime.h"
#include "loaders/io/subprocess/input_stream_buffer.h"
#include "octree/core/string_utils.h"
#include "octree/core/task_context.h"
#include "octree/platform/process_limits.h"

#include <tbb/global_control.h>

#include <istream>

namespace cairn::vdb {
namespace {

constexpr std::size_t buffer_bytes = std::size_t{1} << 20U;

// OpenVDB trusts sizes in the file, so memory and time are limited. A valid file stays far below these limits.
constexpr std::uint64_t base_memory_bytes = std::uint64_t{256} << 20U;
constexpr std::uint64_t memory_per_input_byte = 256;
constexpr std::uint64_t base_timeout_seconds = 3;
constexpr std::uint64_t min_bytes_per_second = 200'000;

void decode_grid(std::uint64_t file_size, const std::string& grid_name) {
    const std::uint64_t max_memory_bytes = base_memory_bytes + memory_per_input_byte * file_size;
    set_memory_limit(max_memory_bytes);
    set_cpu_time_limit(base_timeout_seconds + file_size / min_bytes_per_second);
    // The stacks of additional threads would count against the memory limit.
    const tbb::global_control thread_limit(tbb::global_control::max_allowed_parallelism, 1);

    const ProxyInput input(file_size);
    InputStreamBuffer buffer(input, buffer_bytes);
    std::istream file(&buffer);
    // OpenVDB does not check the stream state, and would continue with uninitialized data after a failed read.
    file.exceptions(std::ios::failbit | std::ios::badbit);
    try {
        send_grid(file, grid_name, send_parent_message);
    } catch (const Error&) {
        throw;
    } catch (const std::ios::failure&) {
        throw_error(DiagnosticCode::corrupt_data,
                    "truncated or corrupt VDB file: the grid data extends past the file size {}", file_size);
    } catch (const std::bad_alloc&) {
        throw_error(DiagnosticCode::out_of_memory,
                    "corrupt or too large VDB file: OpenVDB ran out of memory (maximum {} bytes)", max_memory_bytes);
    } catch (const std::exception& error) {
        throw_error(DiagnosticCode::corrupt_data, "cannot read the VDB file (OpenVDB: {:.200})",
                    replace_control_characters(error.what()));
    }
}

}  // namespace
}  // namespace cairn::vdb

int main(int argc, char** argv) {
    return cairn::run_decoder([&] {
        if (argc != 3) cairn::throw_cancelled();
        cairn::vdb::decode_grid(std::stoull(argv[1]), argv[2]);
    });
}
