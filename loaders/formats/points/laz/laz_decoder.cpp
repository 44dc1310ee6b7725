#include "loaders/formats/points/laz/laz_decoder.h"

#include "loaders/formats/points/laz/messages.h"
#include "loaders/io/subprocess/decoder_process.h"

#include <laszip/laszip_api.h>

namespace cairn {
namespace {

/// Returns the mask of the layers (point formats 6 and above) that contain `requested_attributes`.
laszip_U32 compute_layer_mask(const AttributeSelection& requested_attributes) {
    constexpr auto attribute_layers = std::to_array<std::pair<std::string_view, laszip_U32>>({
        {"", 0},
        {"red", laszip_DECOMPRESS_SELECTIVE_RGB},
        {"green", laszip_DECOMPRESS_SELECTIVE_RGB},
        {"blue", laszip_DECOMPRESS_SELECTIVE_RGB},
        {"classification", laszip_DECOMPRESS_SELECTIVE_CLASSIFICATION},
        {"intensity", laszip_DECOMPRESS_SELECTIVE_INTENSITY},
        {"gps_time", laszip_DECOMPRESS_SELECTIVE_GPS_TIME},
    });
    laszip_U32 layer_mask =
        requested_attributes.includes_all ? laszip_DECOMPRESS_SELECTIVE_ALL : laszip_DECOMPRESS_SELECTIVE_Z;
    for (const std::string& name : requested_attributes.names) {
        const auto* match =
            std::ranges::find_if(attribute_layers, [&](const auto& entry) { return entry.first == name; });
        layer_mask |= match == attribute_layers.end() ? laszip_DECOMPRESS_SELECTIVE_ALL : match->second;
    }
    return layer_mask;
}

std::vector<laz::ByteOverride> make_byte_overrides(const LasHeader& header, bool ignore_chunk_table) {
    std::vector<laz::ByteOverride> overrides;

    // A self-referential chunk table offset means that the file has no chunk table.
    for (std::uint64_t byte_index = 0; ignore_chunk_table && byte_index < 8; ++byte_index) {
        overrides.push_back(
            {header.point_data_offset + byte_index, std::uint64_t{header.point_data_offset} >> 8 * byte_index & 255U});
    }

    // laz-rs labels the only wave packet encoding as version 2, which LASzip rejects.
    constexpr std::size_t first_item_offset = 34;
    constexpr std::uint16_t wave_packet_item_type = 9;
    const LasVlr& laz_vlr = header.get_laz_vlr();
    for (std::size_t item_offset = first_item_offset; item_offset + 6 <= laz_vlr.payload.size(); item_offset += 6) {
        if (laz_vlr.payload.at<std::uint16_t>(item_offset) == wave_packet_item_type)
            overrides.push_back({laz_vlr.payload_offset + item_offset + 4, 1});
    }
    return overrides;
}

/// Starting a decoder process takes about as long as decoding a small node, so each thread caches one. The process
/// inherits the thread priority.
std::unique_ptr<DecoderProcess>& get_idle_process() {
    thread_local std::unique_ptr<DecoderProcess> process;
    return process;
}

class OutOfProcessLazDecoder final : public LazDecoder {
public:
    OutOfProcessLazDecoder(const Input& file, const LasHeader& header, const LazDecoderOptions& options)
        : file_(&file), stride_(header.record_length), process_(std::move(get_idle_process())) {
        if (!process_) process_ = std::make_unique<DecoderProcess>("cairn-laz", "LASzip", std::vector<std::string>{});
        const std::vector<laz::ByteOverride> overrides = make_byte_overrides(header, options.ignore_chunk_table);
        const laz::OpenRequest open_request{file.size(),          options.buffer_size_bytes,
                                            overrides.size(),     compute_layer_mask(options.requested_attributes),
                                            header.record_length, header.point_format};
        pending_open_payload_ = Bytes::borrow(as_byte_span(open_request)).as_text();
        pending_open_payload_ += Bytes::borrow(std::as_bytes(std::span(overrides))).as_text();
        pending_open_payload_ += file.read({0, options.buffer_size_bytes}).as_text();
    }

    ~OutOfProcessLazDecoder() override {
        if (process_) get_idle_process() = std::move(process_);
    }

    void seek(std::uint64_t point_index) override { seek_point_index_ = static_cast<std::int64_t>(point_index); }

    void read(std::span<std::byte> output, std::size_t& decoded_count) override {
        if (output.empty()) return;
        const MessageType message_type =
            pending_open_payload_.empty() ? laz::decode_message_type : laz::open_message_type;
        const laz::DecodeRequest request{std::exchange(seek_point_index_, -1), output.size() / stride_};
        const std::string message =
            std::string(Bytes::borrow(as_byte_span(request)).as_text()) + std::exchange(pending_open_payload_, {});
        process_->send(message_type, std::as_bytes(std::span(message)));
        while (!output.empty()) {
            const Bytes records = receive_records();
            const std::size_t size_bytes = std::min(records.size(), output.size());
            std::memcpy(output.data(), records.data(), size_bytes);
            output = output.subspan(size_bytes);
            decoded_count += size_bytes / stride_;
        }
    }

    std::uint64_t get_file_offset() const override { return file_offset_; }

private:
    Bytes receive_records() try {
        const Bytes payload = process_->receive(*file_, {}).payload;
        file_offset_ = payload.at<std::uint64_t>(payload.size() - sizeof file_offset_);
        return payload.slice(0, payload.size() - sizeof file_offset_);
    } catch (...) {
        process_.reset();
        throw;
    }

    const Input* file_;
    std::size_t stride_;
    std::unique_ptr<DecoderProcess> process_;
    std::string pending_open_payload_;  ///< Sent with the first `DecodeRequest`, then cleared.
    std::int64_t seek_point_index_ = -1;
    std::uint64_t file_offset_ = 0;
};

}  // namespace

void check_laz_point_count(std::uint64_t point_count) {
    constexpr std::uint64_t max_point_count = std::numeric_limits<std::uint32_t>::max();
    if (point_count > max_point_count) {
        throw_error(DiagnosticCode::limit_exceeded,
                    "LAZ point_count is {} (maximum {} per file); split the data into tiles", point_count,
                    max_point_count);
    }
}

std::unique_ptr<LazDecoder> make_laz_decoder(const Input& file, const LasHeader& header,
                                             const LazDecoderOptions& options) {
    return std::make_unique<OutOfProcessLazDecoder>(file, header, options);
}

}  // namespace cairn
