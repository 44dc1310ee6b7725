#pragma once

#include "loaders/formats/points/las/las_header.h"
#include "loaders/io/file/input.h"
#include "octree/points/point_batch.h"

namespace cairn {

/// Throws if a LAZ file has more points than LASzip can seek to. `laszip_seek_point` truncates its index to 32 bits.
void check_laz_point_count(std::uint64_t point_count);

/// Decodes a LAZ file to LAS records. LAZ has no checksum, so corruption raises an exception some distance after the
/// corrupt byte, at the latest on the first point of the next chunk. The decoder is unusable after an exception. LASzip
/// runs in a separate process, because corrupt data can crash it.
class LazDecoder {
public:
    virtual ~LazDecoder() = default;

    /// Constant time if `point_index` starts a chunk; otherwise decodes the chunk up to `point_index`.
    virtual void seek(std::uint64_t point_index) = 0;

    /// Increments `decoded_count` as records are written, so the count is also valid after an exception.
    virtual void read(std::span<std::byte> output, std::size_t& decoded_count) = 0;

    /// Returns the current read offset in the file.
    virtual std::uint64_t get_file_offset() const = 0;
};

struct LazDecoderOptions {
    AttributeSelection requested_attributes{{}, true};  ///< The values of other fields are unspecified.
    std::size_t buffer_size_bytes = std::size_t{128} << 10U;
    bool ignore_chunk_table = false;  ///< Set if the chunk table may be corrupt.
};

/// `file` must outlive the decoder.
std::unique_ptr<LazDecoder> make_laz_decoder(const Input& file, const LasHeader& header,
                                             const LazDecoderOptions& options);

}  // namespace cairn
