#include "loaders/crs/coordinate_system.h"

#include "loaders/io/text/field_parsing.h"

#include <fmt/core.h>
#include <proj.h>
#include <proj_experimental.h>

#include <memory>

namespace cairn {
namespace {

using ProjObject = std::unique_ptr<PJ, decltype(&proj_destroy)>;

/// Real definitions have a few thousand characters.
constexpr std::size_t max_definition_length = 65'536;

/// An untrusted `definition` can name grids and other files for PROJ to open. Replacing every slash that could start an
/// absolute path or traverse upward restricts them to PROJ's data files.
std::string sanitize_paths(std::string definition) {
    char previous_char = ' ';
    for (char& character : definition) {
        const bool follows_token = std::isalnum(static_cast<unsigned char>(previous_char)) != 0 ||
                                   std::string_view("):+").find(previous_char) != std::string_view::npos;
        if (character == '\\' || (character == '/' && !follows_token)) character = '_';
        if (std::isspace(static_cast<unsigned char>(character)) == 0 && character != '/') previous_char = character;
    }
    return definition;
}

class ProjContext {
public:
    ProjContext() {
        proj_log_level(get_handle(), PJ_LOG_NONE);
        proj_context_set_enable_network(get_handle(), 0);
    }

    PJ_CONTEXT* get_handle() const { return handle_.get(); }

    ProjObject parse(const std::string& definition) const {
        // Any other text would trigger a slow search by name.
        if (definition.find_first_of("[:+") == std::string::npos || definition.size() > max_definition_length)
            return take_ownership(nullptr);
        const bool is_bare_proj_string =
            definition.starts_with('+') && definition.find("type=crs") == std::string::npos;
        return get_base_crs(take_ownership(proj_create(
            get_handle(), sanitize_paths(is_bare_proj_string ? definition + " +type=crs" : definition).c_str())));
    }

    /// `index` is 0 for the horizontal component and 1 for the vertical component.
    ProjObject get_component(const ProjObject& system, int index) const {
        if (proj_get_type(system.get()) == PJ_TYPE_COMPOUND_CRS) {
            return get_base_crs(take_ownership(proj_crs_get_sub_crs(get_handle(), system.get(), index)));
        }
        return take_ownership(index == 0 ? proj_clone(get_handle(), system.get()) : nullptr);
    }

    LengthUnit get_axis_unit(const ProjObject& system, int axis) const {
        const ProjObject axes =
            take_ownership(system ? proj_crs_get_coordinate_system(get_handle(), system.get()) : nullptr);
        const char* name = nullptr;
        double factor = 0;
        if (!axes || axis >= proj_cs_get_axis_count(get_handle(), axes.get())) return {};
        proj_cs_get_axis_info(get_handle(), axes.get(), axis, nullptr, nullptr, nullptr, &factor, &name, nullptr,
                              nullptr);
        return name == nullptr ? LengthUnit{} : LengthUnit{name, factor};
    }

    ProjObject with_linear_unit(const ProjObject& system, const LengthUnit& unit) const {
        return take_ownership(proj_crs_alter_cs_linear_unit(get_handle(), system.get(), unit.name.c_str(),
                                                            unit.meters_per_unit, nullptr, nullptr));
    }

    /// Creates a vertical CRS with an unknown datum.
    ProjObject create_vertical_crs(const LengthUnit& unit) const {
        return take_ownership(
            proj_create_vertical_crs(get_handle(), "unknown", "unknown", unit.name.c_str(), unit.meters_per_unit));
    }

    ProjObject create_compound_crs(const std::string& name, const ProjObject& horizontal,
                                   const ProjObject& vertical) const {
        return take_ownership(proj_create_compound_crs(get_handle(), name.c_str(), horizontal.get(), vertical.get()));
    }

    /// Uses WKT1, which LAS requires. Returns an empty string if `system` has no WKT1 representation.
    std::string format_wkt(const ProjObject& system) const {
        constexpr std::array<const char*, 2> single_line_options{"MULTILINE=NO", nullptr};
        const char* text =
            system ? proj_as_wkt(get_handle(), system.get(), PJ_WKT1_GDAL, single_line_options.data()) : nullptr;
        return text == nullptr ? "" : text;
    }

    /// Input and output axis order is normalized to easting first.
    ProjObject create_transformation(const ProjObject& source_crs, const ProjObject& target_crs) const {
        const ProjObject operation = take_ownership(
            proj_create_crs_to_crs_from_pj(get_handle(), source_crs.get(), target_crs.get(), nullptr, nullptr));
        return take_ownership(operation ? proj_normalize_for_visualization(get_handle(), operation.get()) : nullptr);
    }

private:
    static ProjObject take_ownership(PJ* object) { return {object, proj_destroy}; }

    /// Strips the datum shift (bound CRS) that legacy definitions include.
    ProjObject get_base_crs(ProjObject system) const {
        const bool is_bound = system && proj_get_type(system.get()) == PJ_TYPE_BOUND_CRS;
        return is_bound ? take_ownership(proj_get_source_crs(get_handle(), system.get())) : std::move(system);
    }

    std::unique_ptr<PJ_CONTEXT, decltype(&proj_context_destroy)> handle_{proj_context_create(), proj_context_destroy};
};

/// Opening PROJ's database takes milliseconds, so each thread reuses one context for all files.
const ProjContext& get_thread_proj_context() {
    static thread_local const ProjContext proj;
    return proj;
}

}  // namespace

CoordinateSystem parse_coordinate_system(const std::string& definition) {
    CoordinateSystem result;
    result.definition = definition;
    if (definition.empty()) return result;
    const ProjContext& proj = get_thread_proj_context();
    const ProjObject system = proj.parse(definition);
    const char* name = system ? proj_get_name(system.get()) : nullptr;
    result.name = name == nullptr ? "unknown" : name;
    if (!system || proj_is_crs(system.get()) == 0) return result;

    const ProjObject horizontal = proj.get_component(system, 0);
    const ProjObject vertical = proj.get_component(system, 1);
    const PJ_TYPE type = horizontal ? proj_get_type(horizontal.get()) : PJ_TYPE_UNKNOWN;
    result.is_geographic = type == PJ_TYPE_GEOGRAPHIC_2D_CRS || type == PJ_TYPE_GEOGRAPHIC_3D_CRS;
    if (type == PJ_TYPE_GEOCENTRIC_CRS) result.up_axis = UpAxis::geocentric;
    result.horizontal_unit = proj.get_axis_unit(horizontal, 0);
    if (result.is_geographic) result.horizontal_unit.meters_per_unit = 0;
    result.vertical_unit = vertical ? proj.get_axis_unit(vertical, 0) : proj.get_axis_unit(horizontal, 2);
    return result;
}

CoordinateSystem with_units(CoordinateSystem system, const LengthUnit& horizontal, const LengthUnit& vertical) {
    const auto overrides_unit = [](const LengthUnit& unit, double meters_per_unit) {
        return unit.meters_per_unit > 0 && std::abs(unit.meters_per_unit - meters_per_unit) > 1e-9;
    };
    const bool is_recognized = system.horizontal_unit != LengthUnit{};
    const bool changes_horizontal = overrides_unit(horizontal, system.horizontal_unit.meters_per_unit);
    if (horizontal != LengthUnit{}) system.horizontal_unit = horizontal;
    const double default_vertical_meters = system.is_geographic ? 1 : system.horizontal_unit.meters_per_unit;
    const bool changes_vertical =
        overrides_unit(vertical, system.vertical_unit.meters_per_unit > 0 ? system.vertical_unit.meters_per_unit
                                                                          : default_vertical_meters);
    if (vertical != LengthUnit{}) system.vertical_unit = vertical;
    if (!is_recognized || !(changes_horizontal || changes_vertical)) return system;

    const ProjContext& proj = get_thread_proj_context();
    const ProjObject full_crs = proj.parse(system.definition);
    ProjObject horizontal_crs = proj.get_component(full_crs, 0);
    ProjObject vertical_crs = proj.get_component(full_crs, 1);
    if (changes_horizontal) horizontal_crs = proj.with_linear_unit(horizontal_crs, horizontal);
    if (changes_vertical) {
        vertical_crs =
            vertical_crs ? proj.with_linear_unit(vertical_crs, vertical) : proj.create_vertical_crs(vertical);
    }
    system.definition = vertical_crs
                            ? proj.format_wkt(proj.create_compound_crs(system.name, horizontal_crs, vertical_crs))
                            : proj.format_wkt(horizontal_crs);
    return system;
}

LengthUnit find_length_unit(int epsg_code) {
    const char* name = nullptr;
    double meters_per_unit = 0;
    const bool is_known =
        proj_uom_get_info_from_database(get_thread_proj_context().get_handle(), "EPSG",
                                        std::to_string(epsg_code).c_str(), &name, &meters_per_unit, nullptr) != 0;
    return is_known ? LengthUnit{name, meters_per_unit} : LengthUnit{};
}

std::string to_wkt(const CoordinateSystem& system) {
    const LengthUnit& unit = system.horizontal_unit;
    const bool has_unit_only = system.definition.empty() && system.geotiff_records.empty() &&
                               unit.meters_per_unit > 0 &&
                               (system.vertical_unit.meters_per_unit == 0 || system.vertical_unit == unit);
    if (has_unit_only && unit.name.find('"') == std::string::npos)
        return fmt::format(R"(LOCAL_CS["Local",UNIT["{}",{}]])", unit.name, unit.meters_per_unit);
    if (system.definition.empty() || system.definition.find('[') != std::string::npos) return system.definition;
    const ProjContext& proj = get_thread_proj_context();
    return proj.format_wkt(proj.parse(system.definition));
}

std::string to_proj_string(const CoordinateSystem& system) {
    if (system.definition.empty()) return {};
    const ProjContext& proj = get_thread_proj_context();
    const ProjObject full_crs = proj.parse(system.definition);
    if (!full_crs) return {};
    const ProjObject horizontal = proj.get_component(full_crs, 0);
    const char* text =
        horizontal ? proj_as_proj_string(proj.get_handle(), horizontal.get(), PJ_PROJ_4, nullptr) : nullptr;
    return text == nullptr ? "" : text;
}

std::optional<std::vector<glm::dvec3>> to_wgs84(const CoordinateSystem& system, std::vector<glm::dvec3> points) {
    const ProjContext& proj = get_thread_proj_context();
    const ProjObject full_crs =
        proj.parse(system.definition.empty() && system.is_geographic ? "EPSG:4326" : system.definition);
    if (!full_crs) return std::nullopt;
    const ProjObject transformation =
        proj.create_transformation(proj.get_component(full_crs, 0), proj.parse("EPSG:4326"));
    if (!transformation) return std::nullopt;
    for (glm::dvec3& point : points) {
        const PJ_COORD coordinate =
            proj_trans(transformation.get(), PJ_FWD, proj_coord(point.x, point.y, point.z, HUGE_VAL));
        point = {coordinate.xy.x, coordinate.xy.y, point.z};
    }
    return std::ranges::all_of(points, is_finite) ? std::optional(std::move(points)) : std::nullopt;
}

std::string compute_projection_signature(const CoordinateSystem& system) {
    constexpr std::array significant_keys{"+proj", "+zone", "+south", "+lon_0", "+lat_0", "+x_0", "+y_0"};
    const std::string text = to_proj_string(system);
    std::string signature;
    for (const std::string_view term : split_fields(text, ' ')) {
        const std::string_view key = term.substr(0, term.find('='));
        if (std::ranges::count(significant_keys, key) == 0) continue;
        const std::optional<double> number = parse_number(term.substr(std::min(key.size() + 1, term.size())));
        signature += number ? fmt::format("{}={:.5g} ", key, *number) : fmt::format("{} ", term);
    }
    return signature;
}

}  // namespace cairn
