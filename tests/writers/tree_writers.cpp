#include "writers/tree_writers.h"

#include "writers/las_writer.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <zlib.h>
#include <zstd.h>

namespace cairn::test {
namespace {

using Json = nlohmann::json;

template <typename T>
T read_value(const std::string& bytes, std::size_t offset) {
    T value;
    std::memcpy(&value, &bytes.at(offset), sizeof value);
    return value;
}

std::string format_ept_key(const std::string& name) {
    return fmt::to_string(fmt::join(parse_node_key(name), "-"));
}

std::string encode_ept_node(const PointCloud& points, const std::string& data_type) {
    if (data_type == "laszip") return to_laz(make_las_file(points, {.point_format = 7, .minor_version = 4}));
    std::string uncompressed_bytes;
    for (const Point& point : points)
        append_bytes(uncompressed_bytes, point.position, point.intensity, point.classification, point.rgb);
    if (data_type == "binary") return uncompressed_bytes;
    std::string compressed_bytes(ZSTD_compressBound(uncompressed_bytes.size()), '\0');
    compressed_bytes.resize(ZSTD_compress(compressed_bytes.data(), compressed_bytes.size(), uncompressed_bytes.data(),
                                          uncompressed_bytes.size(), 1));
    return compressed_bytes;
}

void write_ept_page(const ReferenceOctree& tree, const std::string& root, const Path& output_directory, bool use_gzip) {
    Json page;
    for (const std::string& name : tree.list_page_nodes(root, levels_per_page)) {
        const bool has_child_page = tree.has_child_page(name, root, levels_per_page);
        page[format_ept_key(name)] = has_child_page ? -1 : std::ssize(tree.nodes.at(name));
        if (has_child_page) write_ept_page(tree, name, output_directory, use_gzip);
    }
    write_file(output_directory / (format_ept_key(root) + (use_gzip ? ".json.gz" : ".json")),
               use_gzip ? compress_gzip(page.dump()) : page.dump());
}

struct CopcBuilder {
    const ReferenceOctree& tree;
    LasOptions options;
    std::string bytes;

    /// Returns the offset and size of the page.
    glm::u64vec2 add_page(const std::string& root) {
        std::string page;
        for (const std::string& name : tree.list_page_nodes(root, levels_per_page)) {
            const bool has_child_page = tree.has_child_page(name, root, levels_per_page);
            const glm::u64vec2 byte_range = has_child_page ? add_page(name) : add_chunk(tree.nodes.at(name));
            append_bytes(page, parse_node_key(name), byte_range.x,
                         glm::ivec2(byte_range.y, has_child_page ? -1 : std::ssize(tree.nodes.at(name))));
        }
        bytes += page;
        return {bytes.size() - page.size(), page.size()};
    }

    glm::u64vec2 add_chunk(const PointCloud& points) {
        if (points.empty()) return {0, 0};
        const std::string laz_bytes = to_laz(make_las_file(points, options), 1'000'000);
        const std::size_t point_data_offset = read_value<std::uint32_t>(laz_bytes, 96);
        const std::size_t chunk_size = read_value<std::size_t>(laz_bytes, point_data_offset) - point_data_offset - 8;
        bytes += laz_bytes.substr(point_data_offset + 8, chunk_size);
        return {bytes.size() - chunk_size, chunk_size};
    }
};

}  // namespace

std::string compress_gzip(const std::string& text) {
    const TemporaryDirectory temporary_directory;
    gzFile file = gzopen((temporary_directory / "text.gz").c_str(), "wb");
    gzwrite(file, text.data(), static_cast<unsigned>(text.size()));
    gzclose(file);
    return read_file(temporary_directory / "text.gz");
}

Path write_ept(const ReferenceOctree& tree, const Path& output_directory, const std::string& data_type, bool use_gzip) {
    const std::map<std::string, std::string> extensions{{"binary", ".bin"}, {"zstandard", ".zst"}, {"laszip", ".laz"}};
    for (const auto& [name, points] : tree.nodes) {
        write_file(output_directory / "ept-data" / (format_ept_key(name) + extensions.at(data_type)),
                   encode_ept_node(points, data_type));
    }
    write_ept_page(tree, "r", output_directory / "ept-hierarchy", use_gzip);

    const auto to_json_array = [](const Box& box) {
        return Json{box.min.x, box.min.y, box.min.z, box.max.x, box.max.y, box.max.z};
    };
    Json json{{"bounds", to_json_array(tree.cube)},
              {"boundsConforming", to_json_array(tree.bounds)},
              {"dataType", data_type},
              {"hierarchyType", use_gzip ? "gzip" : "json"},
              {"points", tree.point_count},
              {"span", tree.cells_per_side}};
    const auto add_dimensions = [&](std::initializer_list<const char*> names, const char* type, int size) {
        for (const char* name : names) json["schema"].push_back({{"name", name}, {"type", type}, {"size", size}});
    };
    add_dimensions({"X", "Y", "Z"}, "floating", 8);
    add_dimensions({"Intensity"}, "unsigned", 2);
    add_dimensions({"Classification"}, "unsigned", 1);
    add_dimensions({"Red", "Green", "Blue"}, "unsigned", 2);
    return write_file(output_directory / "ept.json", json.dump());
}

Path write_copc(const ReferenceOctree& tree, const Path& output_directory) {
    const LasOptions options{.point_format = 7, .minor_version = 4, .offset = tree.cube.min};
    std::string info_payload;
    append_bytes(info_payload, tree.cube.get_center(), tree.cube.size().x / 2, tree.get_spacing());
    info_payload.resize(160);
    LasOptions header_options = options;
    header_options.vlrs = {make_las_vlr("copc", 1, info_payload)};
    const std::string header_bytes =
        to_laz(make_las_file({{tree.bounds.min}, {tree.bounds.max}}, header_options), 0xffffffffU);

    CopcBuilder builder{tree, options, header_bytes.substr(0, read_value<std::uint32_t>(header_bytes, 96) + 8)};
    const glm::u64vec2 root_page = builder.add_page("r");
    overwrite_bytes(builder.bytes, 469, root_page);
    overwrite_bytes(builder.bytes, 235, root_page.x - 60);
    overwrite_bytes(builder.bytes, 243, std::uint32_t{1});
    overwrite_bytes(builder.bytes, 247, std::uint64_t{tree.point_count});
    return write_file(output_directory / "cloud.copc.laz", builder.bytes);
}

std::vector<TreeFormat> list_tree_formats() {
    const auto make_potree1_variant = [](int minor_version, const char* node_format) -> TreeFormat {
        return {fmt::format("potree1_{}_{}", minor_version, node_format), "potree1",
                [=](const ReferenceOctree& tree, const Path& output_directory) {
                    return write_potree1(tree, output_directory, minor_version, node_format);
                }};
    };
    const auto make_potree2_variant = [](bool use_brotli) -> TreeFormat {
        return {use_brotli ? "potree2_brotli" : "potree2", "potree2",
                [=](const ReferenceOctree& tree, const Path& output_directory) {
                    return write_potree2(tree, output_directory, use_brotli);
                }};
    };
    const auto make_ept_variant = [](const char* type, bool use_gzip) -> TreeFormat {
        return {fmt::format("ept_{}", type), "ept", [=](const ReferenceOctree& tree, const Path& output_directory) {
                    return write_ept(tree, output_directory, type, use_gzip);
                }};
    };
    return {make_potree1_variant(3, "BIN"), make_potree1_variant(4, "BIN"),    make_potree1_variant(4, "LAS"),
            make_potree1_variant(7, "BIN"), make_potree1_variant(8, "BIN"),    make_potree2_variant(false),
            make_potree2_variant(true),     make_ept_variant("binary", false), make_ept_variant("zstandard", true),
            make_potree1_variant(7, "LAZ"), make_ept_variant("laszip", false), {"copc", "copc", write_copc}};
}

std::ostream& operator<<(std::ostream& stream, const TreeFormat& format) {
    return stream << format.name;
}

}  // namespace cairn::test
