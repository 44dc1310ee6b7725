#include "loaders/io/codec/json_types.h"

namespace cairn {

void to_json(Json& json, const LengthUnit& unit) {
    json = {{"name", unit.name}, {"metres", unit.meters_per_unit}};
}

void from_json(const Json& json, LengthUnit& unit) {
    unit = {json.at("name"), json.at("metres")};
}

void to_json(Json& json, const CoordinateSystem& system) {
    json = {{"definition", system.definition},
            {"name", system.name},
            {"is_geographic", system.is_geographic},
            {"horizontal", system.horizontal_unit},
            {"vertical", system.vertical_unit}};
    if (!system.geotiff_records.empty()) json["geotiff"] = system.geotiff_records;
    if (system.up_axis != UpAxis::z) json["up_axis"] = get_up_axis_name(system.up_axis);
}

void from_json(const Json& json, CoordinateSystem& system) {
    system = {json.at("definition"), json.at("name"), json.at("is_geographic"), json.at("horizontal"),
              json.at("vertical")};
    if (json.contains("geotiff")) json["geotiff"].get_to(system.geotiff_records);
    const std::string up_axis_name = json.value("up_axis", "z");
    system.up_axis = up_axis_name == get_up_axis_name(UpAxis::geocentric)
                         ? UpAxis::geocentric
                         : parse_up_axis(up_axis_name).value_or(UpAxis::z);
}

}  // namespace cairn
