#include "loaders/formats/points/laz/laz_compressor.h"

#include "loaders/formats/points/las/las_header.h"
#include "loaders/formats/points/laz/laz_decoder.h"
#include "octree/platform/file_handle.h"

#include <laszip/laszip_api.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <sstream>
#include <type_traits>

namespace cairn {
namespace {

constexpr std::uint32_t points_per_laz_chunk = 50'000;
constexpr std::uint64_t batch_chunks_per_core = 8;

/// Owns one LASzip reader or writer. A stream that it uses must outlive it.
class LaszipHandle {
public:
    LaszipHandle() {
        if (laszip_create(&handle_) != 0) throw std::bad_alloc();
    }
    LaszipHandle(const LaszipHandle&) = delete;
    LaszipHandle& operator=(const LaszipHandle&) = delete;
    ~LaszipHandle() {
        laszip_close_reader(handle_);
        laszip_close_writer(handle_);
        laszip_destroy(handle_);
    }

    /// Calls `function(handle, arguments...)`, and throws LASzip's error message if it fails.
    template <typename... Parameters>
    void call(laszip_I32 (*function)(laszip_POINTER, Parameters...),
              std::type_identity_t<Parameters>... arguments) const {
        if (function(handle_, arguments...) == 0) return;
        laszip_CHAR* error_message = nullptr;
        laszip_get_error(handle_, &error_message);
        throw_error(DiagnosticCode::internal, "LAZ compression failed (LASzip: {})", error_message);
    }

private:
    laszip_POINTER handle_ = nullptr;
};

struct CompressedChunk {
    Bytes header_bytes;  ///< The header and VLRs of the complete LAZ file.
    Bytes chunk_bytes;
};

/// LASzip writes only complete files, so each chunk is extracted from a single-chunk file.
CompressedChunk compress_chunk(const std::filesystem::path& las_path, std::uint64_t first_point,
                               std::uint64_t point_count) {
    std::ostringstream stream;
    const LaszipHandle reader;
    const LaszipHandle writer;
    laszip_BOOL is_compressed = 0;
    laszip_header* header = nullptr;
    laszip_point* point = nullptr;
    reader.call(laszip_open_reader, las_path.c_str(), &is_compressed);
    reader.call(laszip_get_header_pointer, &header);
    reader.call(laszip_get_point_pointer, &point);
    writer.call(laszip_set_header, header);
    writer.call(laszip_request_native_extension, 1);
    writer.call(laszip_set_chunk_size, points_per_laz_chunk);
    writer.call(laszip_open_writer_stream, stream, 1, 0);
    if (first_point > 0) reader.call(laszip_seek_point, static_cast<laszip_I64>(first_point));
    for (std::uint64_t i = 0; i < point_count; ++i) {
        reader.call(laszip_read_point);
        writer.call(laszip_set_point, point);
        writer.call(laszip_write_point);
    }
    writer.call(laszip_close_writer);

    const Bytes file = Bytes::adopt(std::move(stream).str());
    const std::size_t point_data_offset = file.at<std::uint32_t>(las_header_offsets::point_data_offset);
    const auto chunk_table_offset = file.at<std::uint64_t>(point_data_offset);
    return {file.slice(0, point_data_offset),
            file.slice(0, chunk_table_offset).slice_tail(point_data_offset + sizeof chunk_table_offset)};
}

/// A stream buffer whose position changes only on `seekpos`. Retains the bytes written since the last seek.
struct FixedPositionBuffer final : std::streambuf {
    std::string written_bytes;
    pos_type position = 1;  ///< LASzip interprets position 0 as a file without chunks.

    int_type overflow(int_type byte) override {
        written_bytes += traits_type::to_char_type(byte);
        return byte;
    }
    pos_type seekoff(off_type /*offset*/, std::ios::seekdir /*direction*/, std::ios::openmode /*mode*/) override {
        return position;
    }
    pos_type seekpos(pos_type new_position, std::ios::openmode /*mode*/) override {
        written_bytes.clear();
        return position = new_position;
    }
};

/// The chunk table is arithmetic-coded, and LASzip has no API to write it. LASzip derives chunk sizes from the stream
/// position, so writing one-point chunks and advancing the position by `chunk_sizes` produces the required table.
Bytes encode_chunk_table(std::span<const std::size_t> chunk_sizes) {
    FixedPositionBuffer buffer;
    std::ostream stream(&buffer);
    const LaszipHandle writer;
    writer.call(laszip_set_chunk_size, 1);
    writer.call(laszip_open_writer_stream, stream, 1, 0);
    for (const std::size_t size : chunk_sizes) {
        writer.call(laszip_write_point);
        stream.seekp(buffer.position + static_cast<std::streamoff>(size));
    }
    writer.call(laszip_close_writer);
    return Bytes::adopt(std::move(buffer.written_bytes));
}

}  // namespace

void compress_las(const std::filesystem::path& las_path, const std::filesystem::path& laz_path,
                  const TaskContext& task) {
    const Bytes header_bytes = compress_chunk(las_path, 0, 0).header_bytes;
    const std::uint64_t point_count = parse_las_header(header_bytes).point_count;
    check_laz_point_count(point_count);
    const std::uint64_t chunk_count = (point_count + points_per_laz_chunk - 1) / points_per_laz_chunk;
    const auto batch_size = batch_chunks_per_core * static_cast<std::uint64_t>(tbb::this_task_arena::max_concurrency());

    const FileHandle file = FileHandle::create(laz_path);
    std::uint64_t end_offset = header_bytes.size() + sizeof end_offset;
    std::vector<std::size_t> chunk_sizes;
    while (chunk_sizes.size() < chunk_count) {
        task.report_progress(static_cast<double>(chunk_sizes.size()) / static_cast<double>(chunk_count));
        std::vector<Bytes> batch(std::min(batch_size, chunk_count - chunk_sizes.size()));
        tbb::parallel_for(std::size_t{0}, batch.size(), [&](std::size_t i) {
            const std::uint64_t first_point = (chunk_sizes.size() + i) * points_per_laz_chunk;
            batch[i] = compress_chunk(las_path, first_point,
                                      std::min<std::uint64_t>(points_per_laz_chunk, point_count - first_point))
                           .chunk_bytes;
        });
        for (const Bytes& chunk : batch) {
            file.write(end_offset, chunk.as_span());
            end_offset += chunk_sizes.emplace_back(chunk.size());
        }
    }
    // An empty table is a version and a chunk count, both 0.
    file.write(end_offset,
               (chunk_sizes.empty() ? Bytes::adopt(std::string(8, '\0')) : encode_chunk_table(chunk_sizes)).as_span());
    file.write(header_bytes.size(), std::as_bytes(std::span(&end_offset, 1)));
    file.write(0, header_bytes.as_span());
}

}  // namespace cairn
