#include "loaders/io/codec/compression.h"

#include <brotli/decode.h>
#include <brotli/encode.h>
#include <zlib.h>
#include <zstd.h>

#include <array>
#include <string>

namespace cairn {
namespace {

/// Calls `on_chunk` for each decompressed chunk until the data ends or `on_chunk` returns false. Returns the last zlib
/// status.
template <typename ChunkCallback>
int inflate_chunks(const Bytes& compressed_data, const ChunkCallback& on_chunk) {
    constexpr int auto_detect_window_bits = MAX_WBITS + 32;
    z_stream stream{};
    stream.next_in = reinterpret_cast<const Bytef*>(compressed_data.data());
    stream.avail_in = static_cast<uInt>(compressed_data.size());
    if (inflateInit2(&stream, auto_detect_window_bits) != Z_OK) throw std::bad_alloc();
    const std::unique_ptr<z_stream, decltype(&inflateEnd)> stream_guard(&stream, inflateEnd);

    std::array<char, 1U << 16U> chunk{};
    for (;;) {
        stream.next_out = reinterpret_cast<Bytef*>(chunk.data());
        stream.avail_out = static_cast<uInt>(chunk.size());
        const int status = inflate(&stream, Z_NO_FLUSH);
        if (!on_chunk(std::string_view(chunk.data(), chunk.size() - stream.avail_out)) || status != Z_OK) return status;
    }
}

Bytes decompress_zstd_frame(const Bytes& compressed_data, std::size_t size) {
    std::size_t decompressed_size = 0;
    const Bytes buffer = Bytes::allocate(size, [&](std::span<std::byte> out) {
        decompressed_size = ZSTD_decompress(out.data(), out.size(), compressed_data.data(), compressed_data.size());
    });
    if (ZSTD_isError(decompressed_size) != 0)
        throw_error(DiagnosticCode::corrupt_data, "corrupt Zstandard data ({})", ZSTD_getErrorName(decompressed_size));
    return buffer.slice(0, decompressed_size);
}

}  // namespace

std::size_t compute_checked_size(std::uint64_t record_count, std::size_t stride) {
    if (record_count > max_payload_bytes / stride) {
        throw_error(DiagnosticCode::limit_exceeded, "node too large: {} points of {} bytes (maximum {} bytes per node)",
                    record_count, stride, max_payload_bytes);
    }
    return record_count * stride;
}

void check_compression_ratio(std::size_t compressed_bytes, std::uint64_t record_count, std::size_t stride) {
    constexpr std::size_t always_allowed_bytes = std::size_t{64} << 20U;
    constexpr std::size_t max_ratio = 200;
    if (compute_checked_size(record_count, stride) > std::max(always_allowed_bytes, max_ratio * compressed_bytes)) {
        throw_error(DiagnosticCode::corrupt_data, "implausible compression ratio: {} points in {} bytes (maximum {}:1)",
                    record_count, compressed_bytes, max_ratio);
    }
}

Bytes decompress_zstd(const Bytes& compressed_data, std::uint64_t record_count, std::size_t stride) {
    check_compression_ratio(compressed_data.size(), record_count, stride);
    Bytes raw_data = decompress_zstd_frame(compressed_data, compute_checked_size(record_count, stride));
    if (raw_data.size() != record_count * stride) {
        throw_error(DiagnosticCode::corrupt_data, "truncated Zstandard data: decompressed {} of {} points",
                    raw_data.size() / stride, record_count);
    }
    return raw_data;
}

Bytes decompress_zstd(const Bytes& compressed_data, std::size_t max_bytes) {
    const std::uint64_t size = ZSTD_getFrameContentSize(compressed_data.data(), compressed_data.size());
    if (size > max_bytes) {
        throw_error(DiagnosticCode::corrupt_data,
                    "corrupt Zstandard data: the frame content size is missing or exceeds {} bytes", max_bytes);
    }
    return decompress_zstd_frame(compressed_data, size);
}

Bytes compress_zstd(std::span<const std::byte> raw_data) {
    const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(), ZSTD_freeCCtx);
    if (!context) throw std::bad_alloc();
    ZSTD_CCtx_setParameter(context.get(), ZSTD_c_compressionLevel, 1);
    ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, 1);
    std::size_t size = 0;
    const Bytes buffer = Bytes::allocate(ZSTD_compressBound(raw_data.size()), [&](std::span<std::byte> out) {
        size = ZSTD_compress2(context.get(), out.data(), out.size(), raw_data.data(), raw_data.size());
    });
    if (ZSTD_isError(size) != 0) throw std::bad_alloc();
    return buffer.slice(0, size);
}

Bytes decompress_brotli(const Bytes& compressed_data, std::uint64_t record_count, std::size_t stride) {
    return Bytes::allocate(compute_checked_size(record_count, stride), [&](std::span<std::byte> out) {
        std::size_t size = out.size();
        const BrotliDecoderResult result = BrotliDecoderDecompress(
            compressed_data.size(), reinterpret_cast<const std::uint8_t*>(compressed_data.data()), &size,
            reinterpret_cast<std::uint8_t*>(out.data()));
        if (result != BROTLI_DECODER_RESULT_SUCCESS || size != out.size()) {
            throw_error(DiagnosticCode::corrupt_data, "corrupt Brotli data: expected {} decompressed bytes",
                        out.size());
        }
    });
}

Bytes compress_brotli(const Bytes& raw_data) {
    constexpr int quality = 4;
    std::size_t size = BrotliEncoderMaxCompressedSize(raw_data.size());
    const Bytes compressed_data = Bytes::allocate(size, [&](std::span<std::byte> out) {
        if (BrotliEncoderCompress(quality, BROTLI_DEFAULT_WINDOW, BROTLI_MODE_GENERIC, raw_data.size(),
                                  reinterpret_cast<const std::uint8_t*>(raw_data.data()), &size,
                                  reinterpret_cast<std::uint8_t*>(out.data())) == BROTLI_FALSE) {
            throw std::bad_alloc();
        }
    });
    return compressed_data.slice(0, size);
}

Bytes decompress_zlib(const Bytes& compressed_data, std::size_t max_bytes) {
    constexpr std::size_t reserve_threshold_bytes = std::size_t{4} << 20U;
    std::string output;
    const int status = inflate_chunks(compressed_data, [&](std::string_view chunk) {
        // Repeatedly reallocating a large string costs more than decompression, and untouched capacity uses no physical
        // memory.
        if (output.size() > reserve_threshold_bytes) output.reserve(max_bytes + reserve_threshold_bytes);
        return output.append(chunk).size() <= max_bytes;
    });
    if (output.size() > max_bytes)
        throw_error(DiagnosticCode::limit_exceeded, "decompressed size exceeds the maximum of {} bytes", max_bytes);
    if (status != Z_STREAM_END) {
        throw_error(DiagnosticCode::corrupt_data, "{} deflate stream: decompression stopped after {} bytes",
                    status == Z_BUF_ERROR ? "truncated" : "corrupt", output.size());
    }
    return Bytes::adopt(std::move(output));
}

std::string decompress_zlib_prefix(const Bytes& header_bytes) {
    std::string prefix;
    inflate_chunks(header_bytes, [&](std::string_view chunk) {
        prefix = chunk;
        return false;
    });
    return prefix;
}

}  // namespace cairn
