#include "loaders/formats/voxels/vox/vox_scene.h"

#include "octree/core/string_utils.h"

#include <fast_float/fast_float.h>

namespace cairn {
namespace {

using Dictionary = std::map<std::string_view, std::string_view>;

constexpr std::size_t file_header_size = 8;
constexpr std::size_t chunk_header_size = 12;

class FieldReader {
public:
    explicit FieldReader(Bytes content) : content_(std::move(content)) {}

    int read_int32() { return read_bytes(4).at<int>(0); }
    std::uint32_t read_uint32() { return read_bytes(4).at<std::uint32_t>(0); }
    Bytes read_bytes(std::size_t size) {
        return content_.slice(std::exchange(byte_offset_, byte_offset_ + size), size);
    }

    Dictionary read_dictionary() {
        Dictionary entries;
        for (std::uint32_t remaining_count = read_uint32(); remaining_count > 0; --remaining_count) {
            const std::string_view key = read_bytes(read_uint32()).as_text();
            entries[key] = read_bytes(read_uint32()).as_text();
        }
        return entries;
    }

private:
    Bytes content_;
    std::size_t byte_offset_ = 0;
};

/// Parses and removes the first of the space-separated numbers in `text`.
double consume_number(std::string_view& text) {
    text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
    double value = 0;
    const auto [end, error] = fast_float::from_chars(text.begin(), text.end(), value);
    if (error != std::errc{} || !std::isfinite(value)) {
        throw_error(DiagnosticCode::corrupt_data,
                    "invalid MagicaVoxel dictionary value \"{}\" (expected a finite number)", make_excerpt(text));
    }
    text = {end, text.end()};
    return value;
}

glm::dmat3 decode_rotation(double code) {
    const auto bits = static_cast<int>(std::clamp(code, 0.0, 255.0));
    const Coord columns(bits & 3, bits >> 2 & 3, 3 - (bits & 3) - (bits >> 2 & 3));
    if (columns.x == columns.y || columns.x == 3 || columns.y == 3) {
        throw_error(DiagnosticCode::corrupt_data,
                    "invalid MagicaVoxel transform node: rotation _r is {} (expected an encoded axis permutation)",
                    code);
    }
    glm::dmat3 rotation(0);
    for (int row = 0; row < 3; ++row) rotation[columns[row]][row] = (bits >> (4 + row) & 1) != 0 ? -1 : 1;
    return rotation;
}

void read_node(std::string_view chunk_type, FieldReader reader, VoxScene& scene) {
    VoxScene::Node& node = scene.nodes[reader.read_int32()] = {};
    node.is_hidden = reader.read_dictionary()["_hidden"] == "1";
    if (chunk_type == "nGRP") {
        for (std::uint32_t remaining_count = reader.read_uint32(); remaining_count > 0; --remaining_count)
            node.child_ids.push_back(reader.read_int32());
    } else if (chunk_type == "nSHP") {
        if (reader.read_uint32() > 0) node.model_index = reader.read_int32();
    } else {
        node.child_ids = {reader.read_int32()};
        reader.read_int32();
        node.layer_id = reader.read_int32();
        Dictionary frame = reader.read_uint32() > 0 ? reader.read_dictionary() : Dictionary{};
        if (frame.contains("_r")) node.rotation = decode_rotation(consume_number(frame["_r"]));
        for (int axis = 0; axis < 3 && frame.contains("_t"); ++axis)
            node.translation[axis] = consume_number(frame["_t"]);
    }
}

void read_material(FieldReader reader, std::array<unsigned, 256>& opacities) {
    const std::uint32_t color_index = reader.read_uint32();
    Dictionary material = reader.read_dictionary();
    if (color_index >= opacities.size() || material["_type"] != "_glass") return;
    // The name of the transparency key differs between MagicaVoxel versions.
    for (const char* key : {"_weight", "_alpha", "_trans"}) {
        if (!material.contains(key)) continue;
        opacities[color_index] =
            static_cast<unsigned>(std::lerp(255.0, 60.0, std::clamp(consume_number(material[key]), 0.0, 1.0)));
    }
}

/// The default palette is a 6 × 6 × 6 color cube, followed by red, green, blue and gray ramps.
std::uint32_t get_default_color(unsigned color_index) {
    if (color_index <= 215) {
        return pack_rgb(255U -
                        51U * glm::uvec3((color_index - 1) / 36, (color_index - 1) / 6 % 6, (color_index - 1) % 6));
    }
    constexpr std::array ramp{0xeeU, 0xddU, 0xbbU, 0xaaU, 0x88U, 0x77U, 0x55U, 0x44U, 0x22U, 0x11U};
    constexpr std::array hues{0x000001U, 0x000100U, 0x010000U, 0x010101U};
    return ramp[(color_index - 216) % 10] * hues[(color_index - 216) / 10];
}

}  // namespace

VoxScene parse_vox(const Bytes& file) {
    if (const std::string_view root_type = file.read_text(file_header_size, 4); root_type != "MAIN") {
        throw_error(DiagnosticCode::corrupt_data,
                    R"(invalid MagicaVoxel file: the first chunk is "{}" (expected "MAIN"))", make_excerpt(root_type));
    }
    const std::size_t begin = file_header_size + chunk_header_size + file.at<std::uint32_t>(file_header_size + 4);
    const std::size_t end = begin + file.at<std::uint32_t>(file_header_size + 8);
    if (end > file.size()) {
        throw_error(DiagnosticCode::corrupt_data, "truncated MagicaVoxel file: size is {} bytes (expected {})",
                    file.size(), end);
    }

    VoxScene scene;
    std::array<unsigned, 256> opacities{};
    opacities.fill(255);
    for (unsigned color_index = 1; color_index < 256; ++color_index)
        scene.palette[color_index] = get_default_color(color_index);
    Coord model_size(0);
    for (std::size_t byte_offset = begin; byte_offset < end;) {
        const std::string_view chunk_type = file.read_text(byte_offset, 4);
        const Bytes content = file.slice(byte_offset + chunk_header_size, file.at<std::uint32_t>(byte_offset + 4));
        byte_offset += chunk_header_size + content.size() + file.at<std::uint32_t>(byte_offset + 8);
        FieldReader reader(content);
        if (chunk_type == "SIZE") model_size = content.at<Coord>(0);
        if (chunk_type == "XYZI")
            scene.models.push_back({model_size, reader.read_bytes(std::size_t{4} * reader.read_uint32())});
        if (chunk_type == "PACK") scene.is_animation = true;
        if (chunk_type == "RGBA")
            std::memcpy(&scene.palette[1], reader.read_bytes(255 * sizeof(Voxel)).data(), 255 * sizeof(Voxel));
        if (chunk_type == "MATL") read_material(reader, opacities);
        if (chunk_type == "nTRN" || chunk_type == "nGRP" || chunk_type == "nSHP") read_node(chunk_type, reader, scene);
        if (chunk_type != "LAYR") continue;
        if (const int layer_id = reader.read_int32(); reader.read_dictionary()["_hidden"] == "1")
            scene.hidden_layers.insert(layer_id);
    }
    std::ranges::transform(scene.palette, opacities, scene.palette.begin(), make_block);
    return scene;
}

}  // namespace cairn
