#include "loaders/formats/text/text_reader.h"

#include "octree/core/string_utils.h"

#include <algorithm>

namespace cairn {
namespace {

constexpr std::uint64_t chunk_bytes = std::uint64_t{1} << 19U;
constexpr std::string_view line_endings = "\r\n";

/// The lines that begin within `requested_range`, each with a line ending.
struct LineBuffer {
    std::string text;
    bool is_last_line_unterminated = false;  ///< The last line has no line ending in the file.

    LineBuffer(const Input& input, const ByteRange& section, const ByteRange& requested_range) {
        // A line begins after a line ending, so the byte before `requested_range` is read too.
        const std::uint64_t begin =
            requested_range.offset > section.offset ? requested_range.offset - 1 : requested_range.offset;
        const std::uint64_t end = std::min(requested_range.end(), section.end());
        if (end <= requested_range.offset) return;
        std::size_t line_end = std::string::npos;
        for (std::uint64_t lookahead_bytes = 1024; line_end == std::string::npos; lookahead_bytes *= 32) {
            if (lookahead_bytes > max_line_bytes) {
                throw_error(DiagnosticCode::limit_exceeded,
                            "text line at offset {} exceeds the maximum length of {} bytes", end - 1, max_line_bytes);
            }
            const std::size_t previous_size = text.size();
            text.resize(std::min(end + lookahead_bytes, section.end()) - begin);
            input.read(begin + previous_size, std::as_writable_bytes(std::span(text)).subspan(previous_size));
            is_last_line_unterminated = begin + text.size() == section.end() &&
                                        text.find_first_of(line_endings, end - 1 - begin) == std::string::npos;
            if (is_last_line_unterminated) text += '\n';
            line_end = text.find_first_of(line_endings, end - 1 - begin);
        }
        text.resize(line_end + 1);
        if (begin < requested_range.offset) text.erase(0, text.find_first_of(line_endings) + 1);
    }
};

struct Chunk {
    const TextSection* section;
    ByteRange range;
};

void apply_pose(const glm::dmat4x3& pose, std::span<std::byte> records, std::size_t stride) {
    for (std::size_t byte_offset = 0; byte_offset < records.size(); byte_offset += stride) {
        const auto local_position = load_unaligned<glm::dvec3>(&records[byte_offset]);
        store_unaligned(&records[byte_offset], local_position == glm::dvec3(0) ? glm::dvec3(std::nan(""))
                                                                               : pose * glm::dvec4(local_position, 1));
    }
}

class TextReader final : public PointReader {
public:
    TextReader(Description description, TextPointInput text_input, double mean_line_bytes)
        : PointReader(std::move(description)), text_input_(std::move(text_input)), mean_line_bytes_(mean_line_bytes) {
        for (const TextSection& section : text_input_.sections) {
            for (std::uint64_t byte_offset = section.range.offset; byte_offset < section.range.end();
                 byte_offset += chunk_bytes) {
                chunks_.push_back({&section, {byte_offset, std::min(chunk_bytes, section.range.end() - byte_offset)}});
            }
        }
    }

    void read(std::size_t chunk_index, const RecordSink& sink) const override {
        parse_chunk(chunks_[chunk_index], sink);
    }

    void sample(std::span<const Interval> intervals, std::size_t points_per_interval,
                const RecordSink& sink) const override {
        for (const Interval& interval : intervals) {
            const double chunk_position = interval.low * static_cast<double>(chunks_.size());
            if (chunk_position >= static_cast<double>(chunks_.size())) return;
            const Chunk& chunk = chunks_[static_cast<std::size_t>(chunk_position)];
            const auto chunk_size = static_cast<double>(chunk.range.size);
            const double sample_bytes =
                std::min(static_cast<double>(points_per_interval) * mean_line_bytes_,
                         (interval.high - interval.low) * static_cast<double>(chunks_.size()) * chunk_size);
            try {
                parse_chunk({chunk.section,
                             {chunk.range.offset + static_cast<std::uint64_t>(glm::fract(chunk_position) * chunk_size),
                              static_cast<std::uint64_t>(sample_bytes)}},
                            sink);
            } catch (const Error&) {
                continue;  // The valid lines were already passed to `sink`.
            }
        }
    }

private:
    void parse_chunk(const Chunk& chunk, const RecordSink& sink) const {
        const LineBuffer lines(*text_input_.input, chunk.section->range, chunk.range);
        const RowFormat& format = text_input_.format;
        const std::size_t stride = format.layout.stride;
        std::vector<std::byte> records(
            stride * (static_cast<std::size_t>(static_cast<double>(lines.text.size()) / mean_line_bytes_) + 1));
        std::size_t used_bytes = 0;
        std::size_t invalid_line_count = 0;
        std::string_view first_invalid_line;

        const char* const end = lines.text.data() + lines.text.size();
        for (const char* cursor = lines.text.data(); cursor != end; ++cursor) {
            if (*cursor == '\n' || *cursor == '\r') continue;
            if (used_bytes == records.size()) records.resize(2 * used_bytes);
            const char* const line_start = cursor;
            const std::size_t column_count = format.parse_row(cursor, end, &records[used_bytes]);
            const bool is_truncated = lines.is_last_line_unterminated && cursor + 1 == end &&
                                      column_count < format.columns.size() && format.dialect.separator == ' ';
            if (column_count > 0 && !is_truncated && !is_comment({line_start, cursor})) {
                used_bytes += stride;
            } else if (const std::string_view line(line_start, cursor);
                       !is_blank_or_comment(line) && !text_input_.is_ignored_line(line) && invalid_line_count++ == 0) {
                first_invalid_line = line;
            }
        }
        records.resize(used_bytes);
        if (chunk.section->pose) apply_pose(*chunk.section->pose, records, stride);
        sink(records);
        if (invalid_line_count == 1) {
            throw_error(DiagnosticCode::corrupt_data, "skipped 1 text line that is not a point: {}",
                        make_excerpt(first_invalid_line));
        }
        if (invalid_line_count > 1) {
            throw_error(DiagnosticCode::corrupt_data, "skipped {} text lines that are not points, starting with: {}",
                        invalid_line_count, make_excerpt(first_invalid_line));
        }
    }

    TextPointInput text_input_;
    double mean_line_bytes_;
    std::vector<Chunk> chunks_;
};

}  // namespace

std::vector<std::string> sample_lines(const Input& input, const ByteRange& range) {
    constexpr std::uint64_t sample_count = 16;
    constexpr std::uint64_t bytes_per_sample = 4096;
    std::vector<std::string> sampled_lines;
    const std::uint64_t step = std::max(range.size / sample_count, bytes_per_sample);
    for (std::uint64_t byte_offset = range.offset; byte_offset < range.end(); byte_offset += step) {
        const LineBuffer lines(input, range, {byte_offset, bytes_per_sample});
        for (std::string_view remaining_text = lines.text; !remaining_text.empty();
             remaining_text.remove_prefix(remaining_text.find_first_of(line_endings) + 1)) {
            const std::string_view line = remaining_text.substr(0, remaining_text.find_first_of(line_endings));
            if (!is_blank_or_comment(line)) sampled_lines.emplace_back(line);
        }
    }
    return sampled_lines;
}

PointReaderPtr read_text_points(TextPointInput text_input, PointReader::Description description) {
    text_input.format.layout.validate();
    std::uint64_t total_bytes = 0;
    for (const TextSection& section : text_input.sections) {
        total_bytes += section.range.size;
        description.chunk_count += (section.range.size + chunk_bytes - 1) / chunk_bytes;
    }
    const std::vector<std::string> lines = text_input.sections.empty()
                                               ? std::vector<std::string>{}
                                               : sample_lines(*text_input.input, text_input.sections.front().range);
    double sampled_bytes = 0;
    for (const std::string& line : lines) sampled_bytes += static_cast<double>(line.size() + 1);
    const double mean_line_bytes = lines.empty() ? 32 : sampled_bytes / static_cast<double>(lines.size());

    description.layout = text_input.format.layout;
    description.estimated_point_count =
        static_cast<std::uint64_t>(std::ceil(static_cast<double>(total_bytes) / mean_line_bytes));
    return std::make_shared<TextReader>(std::move(description), std::move(text_input), mean_line_bytes);
}

}  // namespace cairn
