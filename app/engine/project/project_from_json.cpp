#include "app/engine/project/project_json.h"
#include "loaders/io/codec/json_types.h"
#include "octree/core/string_utils.h"
#include "renderer/tiled_image_renderer.h"

#include <glm/trigonometric.hpp>

namespace cairn {
namespace {

/// Returns a JSON null if `key` is missing.
const Json& get_member(const Json& object, const char* key) {
    static const Json null_json;
    const auto member = object.find(key);
    return member == object.end() ? null_json : *member;
}

Interval parse_json_interval(const Json& json) {
    const auto get_bound = [&](std::size_t i, double default_bound) {
        return json.at(i).is_null() ? default_bound : json.at(i).get<double>();
    };
    const Interval range{get_bound(0, Interval::make_unbounded().low), get_bound(1, Interval::make_unbounded().high)};
    if (range.empty()) {
        throw_error(DiagnosticCode::corrupt_data, "invalid range: upper bound {} is less than lower bound {}",
                    range.high, range.low);
    }
    return range;
}

std::vector<glm::dvec3> parse_points(const Json& json_array, const PathShape& shape, std::string_view description) {
    if (json_array.size() < shape.min_vertex_count || json_array.size() > shape.max_vertex_count) {
        throw_error(DiagnosticCode::corrupt_data, "invalid {}: {} points (expected {} to {})", description,
                    json_array.size(), shape.min_vertex_count, shape.max_vertex_count);
    }
    std::vector<glm::dvec3> points;
    for (const Json& element : json_array) {
        points.emplace_back(element.at(0).get<double>(), element.at(1).get<double>(),
                            element.size() > 2 ? element[2].get<double>() : 0);
    }
    return points;
}

LayerEntry parse_layer(const Json& json) {
    LayerEntry layer{json.at("sources"),
                     {json.value("columns", ""), json.value("grid", ""), json.value("voxel_size", 0.0), {}},
                     json.value("visible", true),
                     parse_up_axis(json.value("up_axis", "z"))};
    if (layer.uris.empty()) throw_error(DiagnosticCode::corrupt_data, "invalid layer: sources is empty");
    if (layer.read_options.voxel_size < 0) {
        throw_error(DiagnosticCode::corrupt_data, "invalid layer: voxel_size is {} (minimum 0)",
                    layer.read_options.voxel_size);
    }
    return layer;
}

Viewpoint parse_viewpoint(const Json& json) {
    const Viewpoint viewpoint{std::nullopt,
                              read_vec3(json.at("target")),
                              {glm::radians(json.at("yaw").get<double>()),
                               glm::radians(std::clamp(json.at("pitch").get<double>(), -90.0, 90.0))},
                              json.at("distance").get<double>()};
    if (!(viewpoint.distance > 0)) {
        throw_error(DiagnosticCode::corrupt_data, "invalid camera: distance is {} (must be positive)",
                    *viewpoint.distance);
    }
    return viewpoint;
}

Measurement parse_measurement(const Json& json) {
    const std::string name = json.at("kind");
    const auto* kind = std::ranges::find(measurement_kinds, name, &MeasurementKindInfo::name);
    if (kind == measurement_kinds.end())
        throw_error(DiagnosticCode::corrupt_data, "unknown measurement kind \"{}\"", make_excerpt(name));
    Measurement measurement{static_cast<MeasurementKind>(kind - measurement_kinds.begin()),
                            parse_points(json.at("points"), kind->shape, "measurement"), json.value("name", ""),
                            json.value("note", "")};
    if (const Json& base_height = get_member(json, "base_height"); !base_height.is_null())
        measurement.base_height = base_height.get<double>();
    return measurement;
}

void read_settings(const Json& json, Settings& settings) {
    for (const auto& [key, value] : json.items()) {
        const auto setting = std::ranges::find(get_setting_table(), key, &Setting::key);
        if (setting == get_setting_table().end() || setting->scope == SettingScope::machine)
            throw_error(DiagnosticCode::corrupt_data, "unknown project setting \"{}\"", make_excerpt(key));
        try {
            if (value.is_structured()) {
                throw_error(DiagnosticCode::corrupt_data, "value is a JSON {} (expected {})", value.type_name(),
                            get_value_syntax(*setting));
            }
            parse_setting(*setting, value.is_string() ? value.get<std::string>() : value.dump(), settings);
        } catch (const Error& error) {
            throw_diagnostic(error.get_diagnostic().with_context(key));
        }
    }
}

void read_clip(const Json& json, Clip& clip, std::vector<double>& polygon_heights) {
    constexpr PathShape polygon_shape{3, 100'000};
    clip.is_inverted = json.value("outside", false);
    if (const Json& box = get_member(json, "box"); !box.is_null()) {
        clip.box = Box::from_points(std::array{read_vec3(box.at("min")), read_vec3(box.at("max"))});
        clip.rotation = YawRotation::from_radians(glm::radians(box.value("turn", 0.0)), box.value("aspect", 1.0));
        if (!(clip.rotation.aspect_ratio > 0)) {
            throw_error(DiagnosticCode::corrupt_data, "invalid clip box: aspect is {} (must be positive)",
                        clip.rotation.aspect_ratio);
        }
    }
    if (const Json& heights = get_member(json, "heights"); !heights.is_null())
        clip.height_range = parse_json_interval(heights);
    const std::string axis_name = json.value("heights_axis", "z");
    if (axis_name != "x" && axis_name != "y" && axis_name != "z") {
        throw_error(DiagnosticCode::corrupt_data, "invalid clip: heights_axis is \"{}\" (expected x, y or z)",
                    make_excerpt(axis_name));
    }
    clip.height_axis = axis_name.front() - 'x';
    if (const Json& polygon = get_member(json, "polygon"); !polygon.is_null()) {
        for (const glm::dvec3& vertex : parse_points(polygon, polygon_shape, "clip polygon")) {
            clip.polygon.emplace_back(vertex);
            if (polygon[0].size() > 2) polygon_heights.push_back(vertex.z);
        }
    }
}

void read_filters(const Json& json, PointFilter& filter) {
    if (const Json& classes = get_member(json, "classes"); !classes.is_null()) {
        filter.classes.emplace();
        for (const double class_id : classes.get<std::vector<double>>()) {
            if (class_id != std::clamp(std::floor(class_id), 0.0, 255.0)) {
                throw_error(DiagnosticCode::corrupt_data, "invalid class {} (expected an integer from 0 to 255)",
                            class_id);
            }
            filter.classes->set(static_cast<std::size_t>(class_id));
        }
    }
    for (const Json& element : get_member(json, "ranges"))
        filter.ranges.push_back({element.at("attribute"), parse_json_interval(element.at("range"))});
}

Project parse_project(const Json& json) {
    if (!json.is_object() || get_string_or_empty(json, "format") != project_format) {
        throw_error(DiagnosticCode::corrupt_data, "not a Cairn project: expected a JSON object whose format is \"{}\"",
                    project_format);
    }
    if (const double version = json.at("version"); version != project_version) {
        throw_error(DiagnosticCode::unsupported,
                    "unsupported project version {} (expected {}); a newer version of Cairn may open the file", version,
                    project_version);
    }
    Project project;
    Markup& markup = project.markup;
    for (const Json& element : json.at("layers")) project.layers.push_back(parse_layer(element));
    if (const Json& camera = get_member(json, "camera"); !camera.is_null()) project.viewpoint = parse_viewpoint(camera);
    if (const Json& size = get_member(json, "size"); !size.is_null()) {
        project.image_size = glm::clamp(glm::dvec2(size.at(0).get<double>(), size.at(1).get<double>()), 1.0,
                                        double{max_image_dimension});
    }
    if (const Json& coordinate_system = get_member(json, "coordinate_system"); !coordinate_system.is_null())
        project.coordinate_system = coordinate_system;
    read_settings(get_member(json, "settings"), project.settings);
    if (const Json& clip = get_member(json, "clip"); !clip.is_null())
        read_clip(clip, project.settings.filter.clip, markup.polygon_heights);
    read_filters(json, project.settings.filter);
    for (const Json& element : get_member(json, "views")) {
        markup.views.push_back(
            {element.at("name"), parse_viewpoint(element.at("camera")), element.value("ortho", false)});
    }
    for (const Json& element : get_member(json, "measurements"))
        markup.measurements.push_back(parse_measurement(element));
    if (const Json& profile = get_member(json, "profile"); !profile.is_null()) {
        markup.profile_line = parse_points(profile.at("line"), {}, "profile line");
        markup.profile_width = profile.at("width");
        if (!(markup.profile_width > 0)) {
            throw_error(DiagnosticCode::corrupt_data, "invalid profile: width is {} (must be positive)",
                        markup.profile_width);
        }
    }
    return project;
}

}  // namespace

Project project_from_json(const Bytes& text) {
    return read_json(text, parse_project);
}

}  // namespace cairn
