#include "loaders/formats/points/ply/ply_writer.h"

#include "loaders/crs/coordinate_system.h"
#include "octree/reader/record_converter.h"

namespace cairn {
namespace {

constexpr std::array type_names{"uchar", "char",   "ushort", "short", "uint",
                                "int",   "double", "double", "float", "double"};

/// Other PLY readers accept only letters, digits and underscores in property names.
std::string sanitize_property_name(std::string name) {
    if (name == "normal_x" || name == "normal_y" || name == "normal_z") return {'n', name.back()};
    std::erase(name, ']');
    std::ranges::replace_if(
        name, [](unsigned char character) { return character < 128 && std::isalnum(character) == 0; }, '_');
    return name;
}

class PlyWriter final : public PointWriter {
public:
    explicit PlyWriter(const WriterContext& context) {
        if (std::string wkt = to_wkt(context.info.coordinate_system); !wkt.empty()) {
            std::ranges::replace_if(wkt, [](unsigned char character) { return character < ' '; }, ' ');
            comment_ = fmt::format("comment crs {}\n", wkt);
        }
        for (const char* axis : {"x", "y", "z"}) layout_.append({axis, ScalarType::float64});
        for (const Attribute& attribute : context.layout.get_attributes()) {
            // PLY supports neither scale factors nor 64-bit integers.
            const bool is_representable =
                attribute.scale == 1 && attribute.offset == 0 && get_scalar_size(attribute.type) < 8;
            layout_.append({attribute.name, is_representable ? attribute.type : ScalarType::float64});
        }
    }

    std::string encode_header(std::uint64_t point_count) const override {
        constexpr std::size_t max_count_digits = 20;
        const std::string padding(max_count_digits - std::to_string(point_count).size(), ' ');
        std::string text =
            fmt::format("ply\nformat binary_little_endian 1.0\ncomment Written by Cairn{}\n{}element vertex {}\n",
                        padding, comment_, point_count);
        for (const Field& field : layout_.fields) {
            text += fmt::format("property {} {}\n", type_names.at(static_cast<std::size_t>(field.attribute.type)),
                                sanitize_property_name(field.attribute.name));
        }
        return text + "end_header\n";
    }

    Bytes encode(const PointBatch& batch) override { return to_records(batch, layout_); }

private:
    std::string comment_;
    RecordLayout layout_;
};

}  // namespace

std::unique_ptr<PointWriter> make_ply_writer(const WriterContext& context) {
    return std::make_unique<PlyWriter>(context);
}

}  // namespace cairn
