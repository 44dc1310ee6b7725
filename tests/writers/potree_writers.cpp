#include "writers/las_writer.h"
#include "writers/tree_writers.h"

#include <brotli/encode.h>
#include <nlohmann/json.hpp>

namespace cairn::test {
namespace {

using Json = nlohmann::json;

Json to_json_box(const Box& box) {
    return {{"lx", box.min.x}, {"ly", box.min.y}, {"lz", box.min.z},
            {"ux", box.max.x}, {"uy", box.max.y}, {"uz", box.max.z}};
}

Json to_json_array(const glm::dvec3& vector) {
    return {vector.x, vector.y, vector.z};
}

Json make_attribute_json(const char* name, const char* type, int element_count, int element_size,
                         const char* elements_key) {
    return {{"name", name}, {"type", type}, {elements_key, element_count}, {"size", element_count * element_size}};
}

std::string encode_potree1_node(const ReferenceOctree& tree, const std::string& name, int minor_version,
                                const std::string& node_format) {
    if (node_format != "BIN") {
        const std::string las = make_las_file(tree.nodes.at(name));
        return node_format == "LAZ" ? to_laz(las) : las;
    }
    std::string data;
    for (const Point& point : tree.nodes.at(name)) {
        if (minor_version < 4) {
            append_bytes(data, glm::vec3(point.position));
        } else {
            append_bytes(data, glm::uvec3(glm::round((point.position - tree.get_node_bounds(name).min) / grid_step)));
        }
        append_bytes(data, glm::u8vec3(point.rgb), std::uint8_t{255}, point.intensity, point.classification,
                     glm::u8vec2(255, 128));
    }
    return data;
}

std::string make_potree1_path_stem(const std::string& name) {
    std::string directory = "r/";
    for (std::size_t offset = 1; offset + levels_per_page <= name.size(); offset += levels_per_page)
        directory += name.substr(offset, levels_per_page) + "/";
    return directory + name;
}

void write_hrc(const ReferenceOctree& tree, const std::string& root, const Path& directory) {
    std::string page;
    for (const std::string& name : tree.list_page_nodes(root, levels_per_page)) {
        append_bytes(page, static_cast<std::uint8_t>(tree.get_child_mask(name)),
                     static_cast<std::uint32_t>(tree.nodes.at(name).size()));
        if (tree.has_child_page(name, root, levels_per_page)) write_hrc(tree, name, directory);
    }
    write_file(directory / (make_potree1_path_stem(root) + ".hrc"), page);
}

std::uint64_t interleave_bits(const glm::uvec3& values) {
    std::uint64_t word = 0;
    for (int bit = 0; bit < 48; ++bit) word |= std::uint64_t{values[bit % 3] >> (bit / 3) & 1U} << bit;
    return word;
}

std::string encode_potree2_node(const PointCloud& points, const glm::dvec3& offset, bool use_brotli) {
    std::array<std::string, 4> columns;
    for (const Point& point : points) {
        const glm::uvec3 quantized_position(glm::round((point.position - offset) / grid_step));
        if (!use_brotli) {
            append_bytes(columns[0], quantized_position, point.intensity, point.classification, point.rgb);
            continue;
        }
        append_bytes(columns[0], interleave_bits(quantized_position >> 16U), interleave_bits(quantized_position));
        append_bytes(columns[1], point.intensity);
        append_bytes(columns[2], point.classification);
        append_bytes(columns[3], interleave_bits(point.rgb));
    }
    std::string uncompressed_bytes = columns[0] + columns[1] + columns[2] + columns[3];
    if (!use_brotli || uncompressed_bytes.empty()) return uncompressed_bytes;
    std::size_t compressed_size = BrotliEncoderMaxCompressedSize(uncompressed_bytes.size());
    std::vector<std::uint8_t> compressed_bytes(compressed_size);
    BrotliEncoderCompress(1, BROTLI_DEFAULT_WINDOW, BROTLI_MODE_GENERIC, uncompressed_bytes.size(),
                          reinterpret_cast<const std::uint8_t*>(uncompressed_bytes.data()), &compressed_size,
                          compressed_bytes.data());
    return {compressed_bytes.begin(), compressed_bytes.begin() + static_cast<std::ptrdiff_t>(compressed_size)};
}

struct Potree2Builder {
    const ReferenceOctree& tree;
    bool use_brotli;
    std::string hierarchy{};
    std::string octree{};

    /// Returns the offset and size of the page.
    glm::u64vec2 add_page(const std::string& root) {
        const std::vector<std::string> names = tree.list_page_nodes(root, levels_per_page);
        const glm::u64vec2 page_range(hierarchy.size(), 22 * names.size());
        hierarchy.resize(page_range.x + page_range.y);
        std::string page;
        for (const std::string& name : names) {
            const bool is_proxy = tree.has_child_page(name, root, levels_per_page);
            const std::string data =
                is_proxy ? "" : encode_potree2_node(tree.nodes.at(name), tree.cube.min, use_brotli);
            const glm::u64vec2 range = is_proxy ? add_page(name) : glm::u64vec2(octree.size(), data.size());
            octree += data;
            // Like PotreeConverter, writes type 1 for nodes with children and a stale point count for empty nodes.
            append_bytes(page, glm::u8vec2(is_proxy ? 2 : 1, tree.get_child_mask(name)),
                         static_cast<std::uint32_t>(range.y == 0 ? 99 : tree.nodes.at(name).size()), range);
        }
        hierarchy.replace(page_range.x, page_range.y, page);
        return page_range;
    }
};

}  // namespace

Path write_potree1(const ReferenceOctree& tree, const Path& directory, int minor_version,
                   const std::string& node_format) {
    Json json{{"version", "1." + std::to_string(minor_version)},
              {"octreeDir", "data"},
              {"spacing", tree.get_spacing()},
              {"boundingBox", to_json_box(tree.cube)},
              {"tightBoundingBox", to_json_box(tree.bounds)},
              {"scale", grid_step}};
    json["pointAttributes"] = {"POSITION_CARTESIAN", "COLOR_PACKED", "INTENSITY", "CLASSIFICATION", "NORMAL_OCT16"};
    if (minor_version == 8) {
        json["pointAttributes"] = {make_attribute_json("POSITION_CARTESIAN", "int32", 3, 4, "elements"),
                                   make_attribute_json("RGBA", "uint8", 4, 1, "elements"),
                                   make_attribute_json("intensity", "uint16", 1, 2, "elements"),
                                   make_attribute_json("classification", "uint8", 1, 1, "elements"),
                                   make_attribute_json("NORMAL_OCT16", "int8", 2, 1, "elements")};
    }
    if (node_format != "BIN") json["pointAttributes"] = node_format;

    const std::map<std::string, std::string> extensions{
        {"BIN", minor_version < 4 ? "" : ".bin"}, {"LAS", ".las"}, {"LAZ", ".laz"}};
    for (const auto& [name, points] : tree.nodes) {
        const std::string stem = minor_version < 5 ? name : make_potree1_path_stem(name);
        write_file(directory / "data" / (stem + extensions.at(node_format)),
                   encode_potree1_node(tree, name, minor_version, node_format));
        if (minor_version < 5) json["hierarchy"].push_back({name, points.size()});
    }
    if (minor_version >= 5) {
        json["hierarchyStepSize"] = levels_per_page;
        write_hrc(tree, "r", directory / "data");
    }
    return write_file(directory / "cloud.js", json.dump());
}

Path write_potree2(const ReferenceOctree& tree, const Path& directory, bool use_brotli) {
    Potree2Builder builder{tree, use_brotli};
    Json json{{"version", "2.0"},
              {"points", tree.point_count},
              {"spacing", tree.get_spacing()},
              {"offset", to_json_array(tree.cube.min)},
              {"scale", to_json_array(glm::dvec3(grid_step))},
              {"encoding", use_brotli ? "BROTLI" : "DEFAULT"}};
    json["hierarchy"] = {{"firstChunkSize", builder.add_page("r").y}, {"stepSize", 4}, {"depth", 0}};
    json["boundingBox"] = {{"min", to_json_array(tree.cube.min)}, {"max", to_json_array(tree.cube.max)}};
    json["attributes"] = {make_attribute_json("position", "int32", 3, 4, "numElements"),
                          make_attribute_json("intensity", "uint16", 1, 2, "numElements"),
                          make_attribute_json("classification", "uint8", 1, 1, "numElements"),
                          make_attribute_json("rgb", "uint16", 3, 2, "numElements")};
    json["attributes"][0].update({{"min", to_json_array(tree.bounds.min)}, {"max", to_json_array(tree.bounds.max)}});
    write_file(directory / "hierarchy.bin", builder.hierarchy);
    write_file(directory / "octree.bin", builder.octree);
    return write_file(directory / "metadata.json", R"({"unset": [inf, -inf], )" + json.dump().substr(1));
}

}  // namespace cairn::test
