#include "app/engine/project/project_json.h"
#include "loaders/io/codec/json_types.h"
#include "loaders/io/text/column_formatter.h"

#include <glm/trigonometric.hpp>

#include <sstream>

namespace cairn {
namespace {

using OrderedJson = nlohmann::ordered_json;

template <glm::length_t AxisCount>
OrderedJson to_json_value(const glm::vec<AxisCount, double>& point) {
    OrderedJson json_array = OrderedJson::array();
    for (glm::length_t axis = 0; axis < AxisCount; ++axis) json_array.push_back(point[axis]);
    return json_array;
}

/// An infinite bound is written as null.
OrderedJson to_json_value(const Interval& range) {
    return {range.low, range.high};
}

OrderedJson to_json_value(const LayerEntry& layer) {
    OrderedJson json{{"sources", layer.uris}, {"visible", layer.is_visible}};
    if (!layer.read_options.columns.empty()) json["columns"] = layer.read_options.columns;
    if (!layer.read_options.grid_name.empty()) json["grid"] = layer.read_options.grid_name;
    if (layer.read_options.voxel_size > 0) json["voxel_size"] = layer.read_options.voxel_size;
    // Cameras are relative to the up axis, so it is saved as detected: a hidden layer is not opened to detect it again.
    if (const std::optional<UpAxis> up_axis = layer.get_up_axis(); up_axis != UpAxis::z)
        json["up_axis"] = up_axis && up_axis != UpAxis::geocentric ? get_up_axis_name(*up_axis) : "auto";
    return json;
}

OrderedJson to_json_value(const Viewpoint& viewpoint) {
    if (!viewpoint.target || !viewpoint.distance) return nullptr;
    return {{"target", to_json_value(*viewpoint.target)},
            {"distance", *viewpoint.distance},
            {"yaw", glm::degrees(viewpoint.orientation.yaw)},
            {"pitch", glm::degrees(viewpoint.orientation.pitch)}};
}

OrderedJson to_json_value(const NamedView& view) {
    return {{"name", view.name}, {"camera", to_json_value(view.viewpoint)}, {"ortho", view.is_orthographic}};
}

OrderedJson to_json_value(const AttributeRange& attribute_range) {
    return {{"attribute", attribute_range.attribute}, {"range", to_json_value(attribute_range.range)}};
}

OrderedJson to_json_value(const Measurement& measurement);

template <typename T>
OrderedJson to_json_value(const std::vector<T>& elements) {
    OrderedJson json_array = OrderedJson::array();
    for (const T& element : elements) json_array.push_back(to_json_value(element));
    return json_array;
}

OrderedJson to_json_value(const Measurement& measurement) {
    OrderedJson json{{"kind", get_kind_info(measurement.kind).name},
                     {"name", measurement.name},
                     {"note", measurement.note},
                     {"points", to_json_value(measurement.points)}};
    if (measurement.base_height) json["base_height"] = *measurement.base_height;
    return json;
}

OrderedJson to_json_value(const Settings& settings) {
    OrderedJson json = OrderedJson::object();
    for (const Setting& setting : get_setting_table()) {
        if (setting.scope == SettingScope::machine) continue;
        const std::string text = format_setting(setting, settings);
        const bool is_json_literal =
            !std::holds_alternative<ChoiceControl>(setting.control) && OrderedJson::accept(text);
        json[std::string(setting.key)] = is_json_literal ? OrderedJson::parse(text) : OrderedJson(text);
    }
    return json;
}

OrderedJson to_json_value(const Clip& clip, std::span<const double> polygon_heights) {
    OrderedJson json{{"outside", clip.is_inverted}};
    if (clip.has_box()) {
        json["box"] = {{"min", to_json_value(clip.box.min)},
                       {"max", to_json_value(clip.box.max)},
                       {"turn", round_coordinate(glm::degrees(clip.rotation.to_radians()))}};
        if (clip.rotation.aspect_ratio != 1) json["box"]["aspect"] = clip.rotation.aspect_ratio;
    }
    if (clip.has_slice()) json["heights"] = to_json_value(clip.height_range);
    if (clip.has_slice() && clip.height_axis != Clip{}.height_axis)
        json["heights_axis"] = std::string{"xyz"[clip.height_axis]};
    if (!clip.polygon.empty()) json["polygon"] = to_json_value(clip.polygon);
    for (std::size_t i = 0; i < std::min(clip.polygon.size(), polygon_heights.size()); ++i)
        json["polygon"][i].push_back(polygon_heights[i]);
    return json;
}

OrderedJson to_json_value(const std::bitset<256>& classes) {
    OrderedJson json_array = OrderedJson::array();
    for (std::size_t class_id = 0; class_id < classes.size(); ++class_id) {
        if (classes[class_id]) json_array.push_back(class_id);
    }
    return json_array;
}

/// Puts each array of numbers on one line.
std::string compact_number_arrays(const std::string& json_text) {
    std::istringstream lines(json_text);
    std::string text;
    bool follows_number = false;
    for (std::string line; std::getline(lines, line);) {
        const std::size_t start = line.find_first_not_of(' ');
        const bool is_number = std::string_view("-0123456789n").find(line[start]) != std::string_view::npos;
        if (is_number || follows_number) {
            text.append(is_number && follows_number ? " " : "").append(line, start);
        } else {
            text.append(text.empty() ? "" : "\n").append(line);
        }
        follows_number = is_number;
    }
    return text + '\n';
}

}  // namespace

std::string to_json_text(const Project& project) try {
    const PointFilter& filter = project.settings.filter;
    const Markup& markup = project.markup;
    OrderedJson json{{"format", project_format},
                     {"version", project_version},
                     {"layers", to_json_value(project.layers)},
                     {"camera", to_json_value(project.viewpoint)},
                     {"size", {project.image_size.x, project.image_size.y}},
                     {"settings", to_json_value(project.settings)},
                     {"clip", to_json_value(filter.clip, markup.polygon_heights)},
                     {"classes", filter.classes ? to_json_value(*filter.classes) : nullptr},
                     {"ranges", to_json_value(filter.ranges)},
                     {"views", to_json_value(markup.views)},
                     {"measurements", to_json_value(markup.measurements)}};
    if (markup.get_profile())
        json["profile"] = {{"line", to_json_value(markup.profile_line)}, {"width", markup.profile_width}};
    if (project.coordinate_system.is_known()) json["coordinate_system"] = Json(project.coordinate_system);
    return compact_number_arrays(json.dump(2));
} catch (const OrderedJson::type_error&) {
    throw_error(DiagnosticCode::unsupported,
                "a layer path or an attribute name is not valid UTF-8, which project files require");
}

}  // namespace cairn
