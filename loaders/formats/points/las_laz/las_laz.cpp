#include "loaders/formats/points/las_laz/las_laz.h"

#include "loaders/formats/points/las/las_crs.h"
#include "loaders/formats/points/las/las_layout.h"
#include "loaders/formats/points/las/las_reader.h"
#include "loaders/formats/points/laz/laz_decompression.h"
#include "loaders/formats/points/laz/laz_reader.h"
#include "loaders/io/codec/compression.h"

namespace cairn {
namespace {

PointReaderPtr open_las(const RawOpenContext& context) {
    const Input& input = *context.input;
    LasHeader header = parse_las_header(
        input.read({0, context.header_bytes.at<std::uint32_t>(las_header_offsets::point_data_offset)}));
    read_evlrs(header, [&](const ByteRange& range) { return input.read(range); });

    PointReader::Description description{.layout = make_las_layout(header), .has_exact_positions = true};
    description.info.format = header.is_compressed ? "laz" : "las";
    description.info.bounds = header.bounds;
    description.info.coordinate_system = read_las_coordinate_system(header);
    if (header.is_compressed) return read_laz(context.input, std::move(description), header, context.task);
    return read_las(context.input, std::move(description), header);
}

}  // namespace

Format make_las_format() {
    return {"LAS, LAZ", "", "*.las *.laz", "application/vnd.las application/vnd.laszip", is_las, open_las};
}

PointBatch decode_las_file(const Bytes& file, const AttributeSelection& requested_attributes) {
    const LasHeader header = parse_las_header(file);
    const RecordLayout layout = make_las_layout(header);
    if (header.is_compressed) return layout.view_records(decompress_laz_file(header, file, requested_attributes));
    return layout.view_records(
        file.slice(header.point_data_offset, compute_checked_size(header.point_count, layout.stride)));
}

}  // namespace cairn
