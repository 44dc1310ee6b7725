// Entry point of cairn-laz, the decoder process that runs LASzip.

#include "loaders/formats/points/las/las_layout.h"
#include "loaders/formats/points/laz/messages.h"
#include "loaders/io/subprocess/decoder_runtime.h"
#include "loaders/io/subprocess/input_stream_buffer.h"
#include "octree/platform/process_limits.h"

#include <laszip/laszip_api.h>

#include <istream>

namespace cairn::laz {
namespace {

/// Fits in the socket buffer, so decoding continues while the parent process reads the message.
constexpr std::size_t message_size_bytes = std::size_t{96} << 10U;

// LASzip trusts sizes in the file. Limit the process to `max_memory_bytes` and each step to `step_timeout_seconds`.
// Valid files stay far below both limits.
constexpr std::uint64_t max_memory_bytes = std::uint64_t{1} << 30U;
constexpr std::uint64_t step_timeout_seconds = 2;

/// Writes `point` to `output` as an uncompressed LAS record.
void serialize_point(const laszip_point& point, bool is_extended, const LasPointFormat& format, std::byte* output) {
    if (!is_extended) {
        // `laszip_point` starts with exactly the legacy record bytes; the LASzip reader also relies on this layout.
        std::memcpy(output, &point, offsetof(laszip_point, extended_scan_angle));
    } else {
        std::memcpy(output, &point, offsetof(laszip_point, intensity) + sizeof point.intensity);
        store_unaligned(output + 14, static_cast<std::uint8_t>(point.extended_return_number |
                                                               point.extended_number_of_returns << 4));
        store_unaligned(output + 15, static_cast<std::uint8_t>(
                                         point.extended_classification_flags | point.extended_scanner_channel << 4 |
                                         point.scan_direction_flag << 6 | point.edge_of_flight_line << 7));
        store_unaligned(output + 16, point.extended_classification);
        store_unaligned(output + 17, point.user_data);
        store_unaligned(output + 18, point.extended_scan_angle);
        store_unaligned(output + 20, point.point_source_ID);
    }
    if (format.gps_time_offset != 0) store_unaligned(output + format.gps_time_offset, point.gps_time);
    if (format.rgb_offset != 0) std::memcpy(output + format.rgb_offset, &point.rgb, 3 * sizeof point.rgb[0]);
    if (format.near_infrared_offset != 0) store_unaligned(output + format.near_infrared_offset, point.rgb[3]);
    if (format.waveform_offset != 0)
        std::memcpy(output + format.waveform_offset, &point.wave_packet, sizeof point.wave_packet);
    if (point.num_extra_bytes > 0)
        std::memcpy(output + format.record_length, point.extra_bytes, static_cast<std::size_t>(point.num_extra_bytes));
}

/// The destructor does not call `close`, because closing LASzip after an error is unsafe.
class Decoder {
public:
    explicit Decoder(const Bytes& message)
        : open_request_(message.at<OpenRequest>(0)),
          input_(open_request_.file_size,
                 message.slice_tail(sizeof(OpenRequest) + open_request_.override_count * sizeof(ByteOverride))),
          buffer_(input_, open_request_.buffer_size_bytes),
          stream_(&buffer_),
          format_(get_las_point_format(static_cast<std::uint8_t>(open_request_.point_format))) {
        for (std::size_t i = 0; i < open_request_.override_count; ++i) {
            const auto [offset, value] = message.at<ByteOverride>(sizeof(OpenRequest) + i * sizeof(ByteOverride));
            buffer_.override_byte(offset, static_cast<char>(value));
        }
        if (laszip_create(&handle_) != 0) throw std::bad_alloc();
        laszip_BOOL is_compressed = 0;
        check_status(laszip_decompress_selective(handle_, open_request_.layer_mask));
        check_status(laszip_open_reader_stream(handle_, stream_, &is_compressed));
        check_status(laszip_get_point_pointer(handle_, &point_));
        if (point_->num_extra_bytes != open_request_.record_length - format_.record_length) {
            throw_error(DiagnosticCode::corrupt_data,
                        "invalid LAZ header: the compressed items have {} extra bytes (expected {} from record_length)",
                        point_->num_extra_bytes, open_request_.record_length - format_.record_length);
        }
    }

    void close() {
        laszip_close_reader(handle_);
        laszip_destroy(handle_);
    }

    void process_request(const DecodeRequest& request) {
        if (request.first_point >= 0) check_status(laszip_seek_point(handle_, request.first_point));
        for (std::uint64_t remaining_count = request.point_count; remaining_count > 0; --remaining_count) {
            const laszip_I32 status = laszip_read_point(handle_);
            if (status != 0) flush_records();
            check_status(status);
            serialize_point(*point_, open_request_.point_format >= first_extended_las_format, format_,
                            &records_[buffered_bytes_]);
            buffered_bytes_ += open_request_.record_length;
            if (buffered_bytes_ >= message_size_bytes || remaining_count == 1) flush_records();
        }
    }

private:
    void flush_records() {
        store_unaligned(&records_[buffered_bytes_], buffer_.get_position());
        send_parent_message(records_message_type,
                            std::span(records_).first(std::exchange(buffered_bytes_, 0) + sizeof(std::uint64_t)));
        set_cpu_time_limit(step_timeout_seconds);
    }

    void check_status(laszip_I32 status) {
        if (status == 0) return;
        laszip_CHAR* error_message = nullptr;
        laszip_get_error(handle_, &error_message);
        throw_error(DiagnosticCode::corrupt_data, "corrupt LAZ data (LASzip: {})", error_message);
    }

    OpenRequest open_request_;
    ProxyInput input_;
    InputStreamBuffer buffer_;
    std::istream stream_;
    LasPointFormat format_;
    laszip_POINTER handle_ = nullptr;
    laszip_point* point_ = nullptr;
    std::vector<std::byte> records_ =
        std::vector<std::byte>(message_size_bytes + open_request_.record_length + sizeof(std::uint64_t));
    std::size_t buffered_bytes_ = 0;
};

void serve_requests() {
    set_memory_limit(max_memory_bytes);
    set_cpu_time_limit(step_timeout_seconds);
    std::optional<Decoder> decoder;
    while (true) {
        const auto [message_type, payload] = receive_parent_message();
        if (message_type == open_message_type && decoder) decoder->close();
        if (message_type == open_message_type) decoder.emplace(payload.slice_tail(sizeof(DecodeRequest)));
        decoder->process_request(payload.at<DecodeRequest>(0));
    }
}

}  // namespace
}  // namespace cairn::laz

int main() {
    return cairn::run_decoder(cairn::laz::serve_requests);
}
