#include "loaders/formats/points/las/las_reader.h"

#include "loaders/formats/points/las/las_layout.h"
#include "loaders/formats/records/record_file.h"
#include "loaders/io/file/trailing_zeros.h"

namespace cairn {
namespace {

/// Returns true if the data before `end_offset` is a plausible point record. An interrupted or appending writer leaves
/// the point count too low, but other data can also follow the points.
bool ends_with_point_record(const Input& input, const LasHeader& header, std::uint64_t end_offset) {
    if (get_las_point_format(header.point_format).waveform_offset != 0) return false;
    if (header.point_count == 0) return true;
    const Bytes last_record = input.read({end_offset - header.record_length, header.record_length});
    const double max_distance = 100 * header.bounds.get_diagonal_length();
    return (end_offset - header.point_data_offset) % header.record_length == 0 &&
           last_record.as_text().find_first_not_of('\0') != std::string_view::npos &&
           glm::distance(glm::dvec3(last_record.at<glm::ivec3>(0)) * header.scale + header.offset,
                         header.bounds.get_center()) <= max_distance;
}

}  // namespace

PointReaderPtr read_las(const InputPtr& input, PointReader::Description description, const LasHeader& header) {
    const bool is_padded = input->size() - header.point_data_offset > header.point_count * header.record_length + 1024;
    const InputPtr trimmed_input = is_padded && header.point_count > 0 ? input : trim_trailing_zeros(input);
    const bool has_trailing_evlrs = header.evlr_count > 0 && header.first_evlr_offset >= header.point_data_offset;
    const std::uint64_t end_offset = std::max<std::uint64_t>(
        has_trailing_evlrs ? std::min(header.first_evlr_offset, trimmed_input->size()) : trimmed_input->size(),
        header.point_data_offset);
    const std::uint64_t record_capacity = (end_offset - header.point_data_offset) / header.record_length;
    if (header.point_count > record_capacity) {
        description.info.diagnostics.push_back(
            {DiagnosticCode::corrupt_data, format_missing_points_message(record_capacity, header.point_count)});
    }
    const std::uint64_t point_count =
        header.point_count < record_capacity && ends_with_point_record(*input, header, end_offset)
            ? record_capacity
            : std::min(header.point_count, record_capacity);
    return read_record_file(input, std::move(description), header.point_data_offset, point_count);
}

}  // namespace cairn
