#include "loaders/formats/points/laz/laz_reader.h"

#include "loaders/formats/points/las/las_layout.h"
#include "loaders/formats/points/laz/layered_reader.h"
#include "loaders/formats/points/laz/laz_decoder.h"
#include "loaders/formats/points/laz/laz_decompression.h"
#include "loaders/io/file/trailing_zeros.h"

#include <algorithm>
#include <cmath>
#include <mutex>

namespace cairn {
namespace {

constexpr std::size_t sampling_buffer_bytes = std::size_t{8} << 10U;

/// The number of points buffered per batch if chunks are variable-sized or exceed `max_buffered_bytes`.
constexpr std::uint64_t default_points_per_batch = 50'000;
constexpr std::uint64_t max_buffered_bytes = std::uint64_t{64} << 20U;

/// Limited because reading each range of batches parses the entire chunk table.
constexpr std::uint64_t max_range_count = 512;

/// Upper bound on the LAZ compression ratio.
constexpr std::uint64_t max_points_per_byte = 2000;

/// Divides a file into batches of points, and groups the batches into independently readable ranges.
struct BatchLayout {
    std::uint64_t points_per_batch = default_points_per_batch;
    bool batches_are_chunks = false;
    std::uint64_t batch_count = 0;
    std::uint64_t batches_per_range = 1;
    std::uint64_t chunk_table_offset = 0;  ///< 0 if there is no chunk table.
    bool is_chunked = false;

    /// LASzip does not detect corruption while seeking within a chunk, so seeks target only chunk boundaries.
    bool can_seek() const { return batches_are_chunks && chunk_table_offset != 0; }
};

std::uint64_t find_chunk_table_offset(const Input& input, const LasHeader& header) {
    const Bytes offset_field = input.read({header.point_data_offset, 8});
    if (offset_field.size() < 8) return 0;
    auto offset = offset_field.at<std::uint64_t>(0);
    if (offset == ~std::uint64_t{0}) offset = input.read({input.size() - 8, 8}).at<std::uint64_t>(0);
    if (offset <= header.point_data_offset || offset > input.size() - 8) return 0;
    // LASzip allocates `chunk_count` entries and overflows the table if the file has more chunks.
    const auto [version, chunk_count] = input.read({offset, 8}).at<std::array<std::uint32_t, 2>>(0);
    const std::uint64_t chunk_size = header.get_laz_chunk_size();
    const bool is_count_consistent = chunk_size == variable_laz_chunk_size
                                         ? chunk_count > 0
                                         : chunk_count == (header.point_count + chunk_size - 1) / chunk_size;
    return version == 0 && is_count_consistent &&
                   chunk_count <= (offset - header.point_data_offset) / header.record_length
               ? offset
               : 0;
}

BatchLayout compute_batch_layout(const Input& input, const LasHeader& header) {
    BatchLayout batch_layout;
    const std::uint64_t chunk_size = header.get_laz_chunk_size();
    batch_layout.is_chunked = chunk_size != 0;
    batch_layout.batches_are_chunks =
        batch_layout.is_chunked && chunk_size * header.record_length <= max_buffered_bytes;
    if (batch_layout.batches_are_chunks) batch_layout.points_per_batch = chunk_size;
    if (batch_layout.is_chunked) batch_layout.chunk_table_offset = find_chunk_table_offset(input, header);
    batch_layout.batch_count =
        (std::min(header.point_count, input.size() * max_points_per_byte) + batch_layout.points_per_batch - 1) /
        batch_layout.points_per_batch;
    batch_layout.batches_per_range = batch_layout.can_seek() ? batch_layout.batch_count / max_range_count + 1
                                                             : std::max<std::uint64_t>(batch_layout.batch_count, 1);
    return batch_layout;
}

/// Returns a diagnostic for an inconsistency that is detectable without decoding. Throws if no point is readable.
std::optional<Diagnostic> check_count_against_size(const Input& input, const LasHeader& header,
                                                   const BatchLayout& batch_layout) {
    const Bytes offset_field = input.read({header.point_data_offset, 8});
    const std::uint64_t declared_end_offset =
        batch_layout.is_chunked && offset_field.size() == 8 ? offset_field.at<std::uint64_t>(0) : 0;
    const std::uint64_t first_record_end = header.point_data_offset + offset_field.size() + header.record_length;
    const bool is_unfinished =
        declared_end_offset <= header.point_data_offset || declared_end_offset == ~std::uint64_t{0};
    if (header.point_count == 0 && (is_unfinished ? input.size() : declared_end_offset) >= first_record_end + 16) {
        throw_error(DiagnosticCode::corrupt_data,
                    "invalid LAZ header: point_count is 0, but the file contains compressed points; the writer was "
                    "probably interrupted");
    }
    if (const Bytes table_header = input.read({declared_end_offset, 8});
        !is_unfinished && batch_layout.batches_are_chunks && table_header.size() == 8 &&
        table_header.at<std::uint32_t>(0) == 0 && table_header.at<std::uint32_t>(4) > batch_layout.batch_count) {
        return Diagnostic{DiagnosticCode::corrupt_data,
                          fmt::format("invalid LAZ header: point_count is {} ({} chunks), but the chunk table lists {} "
                                      "chunks; the additional points were not read",
                                      header.point_count, batch_layout.batch_count, table_header.at<std::uint32_t>(4))};
    }
    if (!is_unfinished && declared_end_offset > input.size()) {
        return Diagnostic{DiagnosticCode::corrupt_data,
                          fmt::format("truncated LAZ file: chunk table offset {} exceeds the file size {}",
                                      declared_end_offset, input.size())};
    }
    return std::nullopt;
}

class LazReader final : public PointReader {
public:
    LazReader(Description description, InputPtr input, LasHeader header, const BatchLayout& batch_layout)
        : PointReader(std::move(description)),
          input_(std::move(input)),
          header_(std::move(header)),
          batch_layout_(batch_layout) {}

    void read(std::size_t range_index, const RecordSink& sink) const override {
        std::call_once(table_check_flag_, [&] { is_table_valid_ = validate_chunk_table(); });
        if (!is_table_valid_ && range_index > 0) return;
        const std::uint64_t end_batch =
            is_table_valid_ ? std::min((range_index + 1) * batch_layout_.batches_per_range, batch_layout_.batch_count)
                            : batch_layout_.batch_count;

        std::uint64_t delivered_count = 0;
        const auto counting_sink = [&](std::span<const std::byte> records) {
            delivered_count += records.size() / get_layout().stride;
            sink(records);
        };
        const std::uint64_t first_batch = range_index * batch_layout_.batches_per_range;
        for (std::uint64_t batch_index = first_batch; batch_index < end_batch; ++batch_index) {
            batch_index =
                read_until_corruption(batch_index, end_batch, batch_index == 0 && !is_table_valid_, counting_sink);
            if (!batch_layout_.can_seek()) break;
        }
        const std::uint64_t expected_count =
            (end_batch == batch_layout_.batch_count ? header_.point_count
                                                    : end_batch * batch_layout_.points_per_batch) -
            first_batch * batch_layout_.points_per_batch;
        if (delivered_count == expected_count) return;
        if (batch_layout_.chunk_table_offset == 0) {
            throw_diagnostic(
                {DiagnosticCode::corrupt_data, format_missing_points_message(delivered_count, expected_count)});
        }
        throw_error(DiagnosticCode::corrupt_data, "corrupt LAZ data: cannot read {} of the {} points from index {}",
                    expected_count - delivered_count, expected_count, first_batch * batch_layout_.points_per_batch);
    }

    // Samples only the start of each chunk, because seeking elsewhere requires decoding.
    void sample(std::span<const Interval> intervals, std::size_t points_per_interval,
                const RecordSink& sink) const override {
        std::unique_ptr<LazDecoder> decoder;
        std::vector<std::byte> records;
        for (const Interval& interval : intervals) {
            const std::optional<SampledChunk> sampled_chunk =
                find_first_chunk(interval, batch_layout_.batch_count, points_per_interval);
            if (!sampled_chunk || (sampled_chunk->index > 0 && !batch_layout_.can_seek())) continue;
            const std::uint64_t batch_index = sampled_chunk->index;
            records.resize(std::min(sampled_chunk->point_count, get_batch_point_count(batch_index)) *
                           get_layout().stride);
            if (!decoder) {
                decoder = make_laz_decoder(
                    *input_, header_,
                    {.buffer_size_bytes = sampling_buffer_bytes,
                     .ignore_chunk_table = batch_layout_.is_chunked && batch_layout_.chunk_table_offset == 0});
            }
            std::size_t decoded_count = 0;
            if (batch_index > 0) decoder->seek(batch_index * batch_layout_.points_per_batch);
            decoder->read(records, decoded_count);
            validate_decoded_positions(header_, records);
            sink(records);
        }
    }

private:
    std::uint64_t get_batch_point_count(std::uint64_t batch_index) const {
        return std::min(batch_layout_.points_per_batch,
                        header_.point_count - batch_index * batch_layout_.points_per_batch);
    }

    /// An error in the table shifts all later chunks, so the table is valid if the last chunk ends at the table offset.
    bool validate_chunk_table() const {
        if (batch_layout_.chunk_table_offset == 0) return false;
        if (batch_layout_.batch_count == 1 || !batch_layout_.can_seek()) return true;
        bool has_delivered_records = false;
        read_until_corruption(batch_layout_.batch_count - 1, batch_layout_.batch_count, false,
                              [&](std::span<const std::byte>) { has_delivered_records = true; });
        return has_delivered_records;
    }

    /// Passes each batch from `first_batch` on to `sink` after validating it. Returns the index of the first corrupt
    /// batch, or `end_batch`.
    std::uint64_t read_until_corruption(std::uint64_t first_batch, std::uint64_t end_batch, bool ignore_chunk_table,
                                        const RecordSink& sink) const {
        const std::size_t stride = get_layout().stride;
        std::unique_ptr<LazDecoder> decoder;
        std::vector<std::byte> records;
        std::size_t decoded_count = 0;
        std::uint64_t batch_index = first_batch;
        try {
            decoder = make_laz_decoder(*input_, header_,
                                       {.ignore_chunk_table = ignore_chunk_table && batch_layout_.is_chunked});
            if (first_batch > 0) decoder->seek(first_batch * batch_layout_.points_per_batch);
            for (; batch_index < end_batch; ++batch_index) {
                // LASzip validates the end of a chunk when it starts the next chunk, so read one extra point.
                const bool is_last = batch_index + 1 == batch_layout_.batch_count;
                const std::size_t point_count = get_batch_point_count(batch_index);
                records.resize((point_count + 1) * stride);
                decoder->read(std::span(records)
                                  .first((point_count + (is_last ? 0 : 1)) * stride)
                                  .subspan(decoded_count * stride),
                              decoded_count);
                if (is_last && batch_layout_.chunk_table_offset != 0 &&
                    decoder->get_file_offset() != batch_layout_.chunk_table_offset)
                    break;
                validate_decoded_positions(header_, std::span(records).first(point_count * stride));
                sink(std::span(records).first(point_count * stride));
                std::copy_n(&records[point_count * stride], stride, records.begin());
                decoded_count = 1;
            }
        } catch (const UnavailableError&) {
            throw;
        } catch (const Error&) {
            if (input_->has_failed()) throw;
            // If the decoder reached the end of a truncated file, the points decoded so far are valid.
            if (decoder && batch_layout_.chunk_table_offset == 0 && decoder->get_file_offset() >= input_->size()) {
                sink(std::span(records).first(
                    std::min<std::uint64_t>(decoded_count, get_batch_point_count(batch_index)) * stride));
            }
        }
        return batch_index;
    }

    InputPtr input_;
    LasHeader header_;
    BatchLayout batch_layout_;
    mutable std::once_flag table_check_flag_;
    mutable bool is_table_valid_ = false;
};

}  // namespace

PointReaderPtr read_laz(InputPtr input, PointReader::Description description, LasHeader header,
                        const TaskContext& task) {
    BatchLayout batch_layout = compute_batch_layout(*input, header);
    if (batch_layout.chunk_table_offset == 0) {
        input = trim_trailing_zeros(input);
        batch_layout = compute_batch_layout(*input, header);
    }
    if (const std::optional<Diagnostic> diagnostic = check_count_against_size(*input, header, batch_layout))
        description.info.diagnostics.push_back(*diagnostic);
    if (header.point_format >= first_extended_las_format && !batch_layout.can_seek()) {
        return read_layered_laz(std::move(input), std::move(description), std::move(header), task);
    }
    if (batch_layout.can_seek()) check_laz_point_count(header.point_count);
    description.info.point_count = header.point_count;
    description.estimated_point_count =
        std::min(header.point_count, batch_layout.batch_count * batch_layout.points_per_batch);
    description.chunk_count =
        (batch_layout.batch_count + batch_layout.batches_per_range - 1) / batch_layout.batches_per_range;
    return std::make_shared<LazReader>(std::move(description), std::move(input), std::move(header), batch_layout);
}

}  // namespace cairn
