#include "loaders/formats/points/potree/v2/potree2_schema.h"

#include "loaders/formats/points/potree/potree_encoding.h"
#include "octree/reader/record_converter.h"

#include <cmath>

namespace cairn {
namespace {

using Kind = ColumnGroup::Kind;

/// The Potree viewer decodes quantized positions in [0, `max_quantized_value`].
constexpr double max_quantized_value = 1 << 30;

/// Maps Cairn attribute names to the names that the Potree viewer expects.
constexpr auto viewer_attribute_names = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"gps_time", "gps-time"},
    {"normal_x", "NormalX"},
    {"normal_y", "NormalY"},
    {"normal_z", "NormalZ"},
    {"number_of_returns", "number of returns"},
    {"point_source_id", "point source id"},
    {"return_number", "return number"},
    {"scan_angle", "scan angle"},
    {"user_data", "user data"},
});

std::string to_viewer_name(const std::string& name) {
    const auto* match =
        std::ranges::find_if(viewer_attribute_names, [&](const auto& entry) { return entry.first == name; });
    if (match != viewer_attribute_names.end()) return std::string(match->second);
    const bool is_reserved = name == "position" || name == "rgb" || name == "rgba" || name == "POSITION_CARTESIAN";
    return is_reserved ? name + "_" : name;
}

/// Returns an int32 attribute with the scale of `source`, with the offset shifted by a multiple of the scale if
/// necessary. Returns nullopt if `range` does not fit.
std::optional<Attribute> try_preserve_quantization(const Attribute& source, const Interval& range) {
    if (!is_integer(source.type) || source.scale <= 0) return std::nullopt;
    const double min_quantized = std::round((range.low - source.offset) / source.scale);
    const double max_quantized = std::round((range.high - source.offset) / source.scale);
    Attribute int32_attribute{source.name, ScalarType::int32, source.scale, source.offset};
    if (min_quantized >= 0 && max_quantized <= max_quantized_value) return int32_attribute;
    if (max_quantized - min_quantized < 2 * max_quantized_value) {
        int32_attribute.offset += min_quantized * source.scale;
        return int32_attribute;
    }
    return min_quantized >= -2 * max_quantized_value && max_quantized < 2 * max_quantized_value
               ? std::optional(int32_attribute)
               : std::nullopt;
}

/// Unscaled integers are unchanged. Scaled values in [0, 255] are expanded to 16 bits.
Attribute make_color_channel(const Attribute& source, bool is_16_bit) {
    const bool is_unscaled = source.scale == 1 && source.offset == 0;
    return {source.name, ScalarType::uint16, is_unscaled || is_16_bit ? 1 : 1.0 / 257};
}

Interval to_viewer_range(Interval range, const Attribute& attribute, Kind kind) {
    if (!std::isfinite(range.high - range.low)) range = {0, 0};
    if (kind == Kind::rgb) return {std::round(range.low / attribute.scale), std::round(range.high / attribute.scale)};
    // The Potree viewer divides float64 values by the range width, which must be nonzero.
    if (attribute.type == ScalarType::float64 && range.high == range.low)
        range.high += std::max(1.0, std::abs(range.high) * 1e-9);
    return range;
}

}  // namespace

Potree2Schema::Potree2Schema(const PointReader::Description& source, const TreeInfo& info)
    : source_layout_(source.layout) {
    add_positions(source, info);
    const bool has_color_channels = has_color(info.attributes);
    std::vector<Attribute> channels;
    for (const std::string_view name :
         has_color_channels ? std::span(color_channels) : std::span<const std::string_view>{}) {
        const Attribute& channel = *find_attribute(info.attributes, name);
        channels.push_back(make_color_channel(channel, channel.range.high > 255));
    }
    for (const Attribute& attribute : info.attributes) {
        if (!has_color_channels || std::ranges::count(color_channels, attribute.name) == 0)
            add_group(Kind::plain, {&attribute, 1});
    }
    if (has_color_channels) add_group(Kind::rgb, channels);
    for (std::size_t axis = 0; has_exact_positions_ && axis < 3; ++axis) {
        add_group(Kind::plain, std::array{Attribute{std::string(exact_position_names[axis]), ScalarType::float64}});
    }
}

void Potree2Schema::add_positions(const PointReader::Description& source, const TreeInfo& info) {
    const Box bounds = info.bounds.empty() ? info.cube : info.bounds;
    const glm::dvec3 axis_scale = info.coordinate_system.get_axis_scale(bounds.get_center());
    const double extent = Box{{}, bounds.size() * axis_scale}.get_max_edge_length();
    std::array<Attribute, 3> axes;
    bool is_requantized = false;
    for (int axis = 0; axis < 3; ++axis) {
        const Attribute& source_attribute = source.layout.get_position_field(axis).attribute;
        const std::optional<Attribute> preserved_attribute =
            try_preserve_quantization(source_attribute, {bounds.min[axis], bounds.max[axis]});
        const double quantization_step = (extent > 0 ? extent : 1) / axis_scale[axis] / max_quantized_value;
        axes[static_cast<std::size_t>(axis)] = preserved_attribute.value_or(
            Attribute{source_attribute.name, ScalarType::int32, quantization_step, bounds.min[axis]});
        is_requantized = is_requantized || !preserved_attribute;
    }
    has_exact_positions_ =
        is_requantized && !info.bounds.empty() && (source.has_exact_positions || info.inlier_bounds != info.bounds);
    add_group(Kind::position, axes);
}

void Potree2Schema::add_group(Kind kind, std::span<const Attribute> attributes) {
    const std::size_t offset = layout_.stride;
    for (const Attribute& attribute : attributes) layout_.append(attribute);
    groups_.push_back({kind, offset, layout_.stride - offset});
}

Bytes Potree2Schema::convert_records(const Bytes& source_records) const {
    PointBatch batch = source_layout_.view_records(source_records);
    for (std::size_t axis = 0; has_exact_positions_ && axis < 3; ++axis) {
        batch.attributes.push_back(batch.position[axis]);
        batch.attributes.back().attribute.name = exact_position_names[axis];
    }
    return to_records(batch, layout_);
}

Json Potree2Schema::describe_attributes(std::span<const Interval> ranges) const {
    Json descriptions = Json::array();
    for (std::size_t field_index = 0; const ColumnGroup& group : groups_) {
        const Attribute& first_attribute = layout_.fields[field_index].attribute;
        const std::size_t element_count = group.size / get_scalar_size(first_attribute.type);
        Json entry{{"name", to_viewer_name(first_attribute.name)},
                   {"description", ""},
                   {"size", group.size},
                   {"numElements", element_count},
                   {"elementSize", get_scalar_size(first_attribute.type)},
                   {"type", get_scalar_type_name(first_attribute.type)}};
        if (group.kind != Kind::plain) entry["name"] = group.kind == Kind::position ? "position" : "rgb";
        for (std::size_t element_index = 0; element_index < element_count; ++element_index, ++field_index) {
            const Attribute& attribute = layout_.fields[field_index].attribute;
            const Interval range = to_viewer_range(ranges[field_index], attribute, group.kind);
            entry["min"].push_back(range.low);
            entry["max"].push_back(range.high);
            entry["scale"].push_back(group.kind == Kind::plain ? attribute.scale : 1);
            entry["offset"].push_back(group.kind == Kind::plain ? attribute.offset : 0);
        }
        // The Potree viewer throws on 64-bit integers, but skips a pair of uint32 elements.
        if (is_integer(first_attribute.type) && get_scalar_size(first_attribute.type) == 8) {
            entry.update({{"type", "uint32"},
                          {"numElements", 2},
                          {"elementSize", 4},
                          {original_type_key, get_scalar_type_name(first_attribute.type)}});
        }
        descriptions.push_back(std::move(entry));
    }
    return descriptions;
}

}  // namespace cairn
