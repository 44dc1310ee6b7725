#include "loaders/formats/points/copc/copc.h"

#include "loaders/formats/points/las/las_crs.h"
#include "loaders/formats/points/las/las_layout.h"
#include "loaders/formats/points/laz/laz_decompression.h"

#include <filesystem>

namespace cairn {
namespace {

/// File offsets of the fields of the COPC info VLR, which is always the first VLR.
namespace copc_info_offsets {
constexpr std::size_t user_id = 377;
constexpr std::size_t record_id = 393;
constexpr std::size_t center = 429;
constexpr std::size_t half_size = 453;
constexpr std::size_t spacing = 461;
constexpr std::size_t root_page = 469;
constexpr std::size_t end = 589;
}  // namespace copc_info_offsets

constexpr std::size_t hierarchy_entry_size = 32;

std::vector<NodeRecord> decode_hierarchy_entries(const Bytes& bytes) {
    std::vector<NodeRecord> records;
    for (std::size_t entry_offset = 0; entry_offset < bytes.size(); entry_offset += hierarchy_entry_size) {
        const auto point_count = bytes.at<std::int32_t>(entry_offset + 28);
        records.push_back(
            {.key = {bytes.at<std::uint32_t>(entry_offset), bytes.at<glm::uvec3>(entry_offset + 4)},
             .count = static_cast<std::uint64_t>(std::max(point_count, 0)),
             .has_content = point_count > 0,
             .has_page = point_count < 0,
             .range = {bytes.at<std::uint64_t>(entry_offset + 16), bytes.at<std::uint32_t>(entry_offset + 24)}});
    }
    if (std::ranges::none_of(records, [](const NodeRecord& record) {
            return record.has_content || record.has_page || record.key.level > 0;
        }))
        throw_error(DiagnosticCode::corrupt_data, "invalid COPC hierarchy page: {} bytes list no nodes", bytes.size());
    return records;
}

class CopcSource final : public PointSource {
public:
    CopcSource(TreeInfo info, FilePtr file, LasHeader header, std::vector<NodeRecord> initial_records)
        : PointSource(std::move(info)),
          file_(std::move(file)),
          header_(std::move(header)),
          layout_(make_las_layout(header_)),
          initial_records_(std::move(initial_records)) {}

    std::vector<NodeRecord> get_initial_records() const override { return initial_records_; }

    DataLocation locate_page(const NodeRecord& node) const override { return {file_, node.range}; }

    std::vector<NodeRecord> decode_page(const NodeRecord& /*node*/, const Bytes& bytes) const override {
        return decode_hierarchy_entries(bytes);
    }

    DataLocation locate_content(const NodeRecord& node) const override { return {file_, node.range}; }

    PointBatch decode_points(const NodeRecord& node, const Bytes& bytes,
                             const AttributeSelection& requested_attributes) const override {
        const Bytes records = decompress_laz_chunk(header_, bytes, node.count, requested_attributes);
        // Corrupt LAZ data can decode without an error, but yields points outside the node bounds.
        const Box node_bounds = node.key.get_bounds(get_info().cube);
        const glm::dvec3 tolerance = node_bounds.size() + get_info().cube.size() / 100.0 + header_.scale;
        const Box allowed_bounds{node_bounds.min - tolerance, node_bounds.max + tolerance};
        const auto is_outlier = [&](const glm::dvec3& point) { return !allowed_bounds.contains(point); };
        PointBatch batch = layout_.view_records(records);
        const auto outlier_count = static_cast<std::size_t>(std::ranges::count_if(batch.read_positions(), is_outlier));
        if (outlier_count > batch.count / 100) {
            throw_error(DiagnosticCode::corrupt_data,
                        "corrupt COPC node: {} of {} points are outside the node bounds (maximum {})", outlier_count,
                        batch.count, batch.count / 100);
        }
        return batch;
    }

private:
    FilePtr file_;
    LasHeader header_;
    RecordLayout layout_;
    std::vector<NodeRecord> initial_records_;
};

bool is_copc(const Bytes& header_bytes) {
    if (!is_las(header_bytes) || header_bytes.size() < copc_info_offsets::end ||
        header_bytes.read_text(copc_info_offsets::user_id, 16) != "copc" ||
        header_bytes.at<std::uint16_t>(copc_info_offsets::record_id) != 1) {
        return false;
    }
    // A tool without COPC support may keep the info VLR while rewriting the points. Such a file is plain LAZ.
    const auto point_data_offset = header_bytes.at<std::uint32_t>(las_header_offsets::point_data_offset);
    const auto root_page_offset = header_bytes.at<std::uint64_t>(copc_info_offsets::root_page);
    const bool is_page_inside_vlr =
        root_page_offset < point_data_offset ||
        (header_bytes.at<std::uint32_t>(las_header_offsets::evlr_count) > 0 &&
         root_page_offset > header_bytes.at<std::uint64_t>(las_header_offsets::first_evlr_offset));
    if (!is_page_inside_vlr || point_data_offset > header_bytes.size()) return is_page_inside_vlr;
    const LasHeader header = parse_las_header(header_bytes);
    return header.is_compressed && header.get_laz_chunk_size() == variable_laz_chunk_size;
}

PointSourcePtr open_copc(const OpenContext& context) {
    Bytes header_bytes = context.header_bytes;
    if (const auto point_data_offset = header_bytes.at<std::uint32_t>(las_header_offsets::point_data_offset);
        point_data_offset > header_bytes.size()) {
        header_bytes = start_read(*context.file, ByteRange{0, point_data_offset}, context.stop_token)();
    }
    LasHeader header = parse_las_header(header_bytes);

    const auto root_page_range = header_bytes.at<ByteRange>(copc_info_offsets::root_page);
    const Bytes page_bytes = start_read(*context.file, root_page_range, context.stop_token)();
    std::vector<NodeRecord> records;
    try {
        records = decode_hierarchy_entries(page_bytes.slice(0, root_page_range.size));
        check_page({}, records);
    } catch (const Error&) {
        return nullptr;
    }

    // One EVLR is the hierarchy. The others cost round trips, so they are read only if metadata is missing.
    const bool is_metadata_missing = header.find_vlr(las_projection_user_id, las_wkt_record_id) == nullptr ||
                                     (header.record_length > get_las_point_format(header.point_format).record_length &&
                                      header.find_vlr(las_spec_user_id, las_extra_bytes_record_id) == nullptr);
    if (is_metadata_missing && header.evlr_count > 1) {
        read_evlrs(header,
                   [&](const ByteRange& range) { return start_read(*context.file, range, context.stop_token)(); });
    }

    TreeInfo info;
    info.name = std::filesystem::path(context.file->get_path()).filename();
    info.format = "copc";
    const auto center = header_bytes.at<glm::dvec3>(copc_info_offsets::center);
    const auto half_size = header_bytes.at<double>(copc_info_offsets::half_size);
    info.cube = {center - half_size, center + half_size};
    info.bounds = header.bounds;
    info.spacing = header_bytes.at<double>(copc_info_offsets::spacing);
    info.point_count = header.point_count;
    info.attributes = make_las_layout(header).get_attributes();
    info.coordinate_system = read_las_coordinate_system(header);
    info.has_uniform_grid = true;
    return std::make_shared<const CopcSource>(std::move(info), context.file, std::move(header), std::move(records));
}

}  // namespace

Format make_copc_format() {
    return {"COPC", "", "*.copc.laz", "", is_copc, open_copc};
}

}  // namespace cairn
