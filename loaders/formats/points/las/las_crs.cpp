#include "loaders/formats/points/las/las_crs.h"

#include "loaders/crs/coordinate_system.h"

#include <map>

namespace cairn {
namespace {

constexpr std::uint16_t geo_keys_record_id = 34735;

namespace geo_key {
constexpr int model_type = 1024;
constexpr int geographic_system = 2048;
constexpr int projected_system = 3072;
constexpr int horizontal_unit = 3076;
constexpr int vertical_system = 4096;
constexpr int vertical_unit = 4099;
}  // namespace geo_key

constexpr int geographic_model_type = 2;
constexpr int geocentric_model_type = 3;
constexpr int user_defined_code = 32767;

/// Returns the GeoTIFF keys whose value is an inline code, by key ID.
std::map<int, int> read_geo_key_codes(const Bytes& key_directory) {
    std::map<int, int> codes;
    for (std::size_t entry_offset = 8; entry_offset + 8 <= key_directory.size(); entry_offset += 8) {
        const auto [key_id, location, value_count, value] =
            key_directory.at<std::array<std::uint16_t, 4>>(entry_offset);
        if (location == 0 && value != 0 && value != user_defined_code) codes[key_id] = value;
    }
    return codes;
}

CoordinateSystem from_geo_keys(const Bytes& key_directory) {
    std::map<int, int> codes = read_geo_key_codes(key_directory);
    const bool is_geographic = codes[geo_key::model_type] == geographic_model_type ||
                               (codes[geo_key::model_type] == 0 && codes[geo_key::projected_system] == 0 &&
                                codes[geo_key::geographic_system] != 0);
    CoordinateSystem coordinate_system;
    if (const int code = codes[is_geographic ? geo_key::geographic_system : geo_key::projected_system]; code != 0) {
        if (codes[geo_key::vertical_system] != 0) {
            coordinate_system =
                parse_coordinate_system(fmt::format("EPSG:{}+{}", code, codes[geo_key::vertical_system]));
        }
        if (coordinate_system.horizontal_unit == LengthUnit{})
            coordinate_system = parse_coordinate_system(fmt::format("EPSG:{}", code));
    }
    if (coordinate_system.name.empty()) coordinate_system.name = "unknown";
    coordinate_system.is_geographic = is_geographic;
    if (codes[geo_key::model_type] == geocentric_model_type) coordinate_system.up_axis = UpAxis::geocentric;
    const auto get_unit = [&](int key_id) {
        return codes[key_id] != 0 ? find_length_unit(codes[key_id]) : LengthUnit{};
    };
    return with_units(std::move(coordinate_system),
                      is_geographic ? LengthUnit{"degree"} : get_unit(geo_key::horizontal_unit),
                      get_unit(geo_key::vertical_unit));
}

}  // namespace

CoordinateSystem read_las_coordinate_system(const LasHeader& header) {
    const LasVlr* wkt_record = header.find_vlr(las_projection_user_id, las_wkt_record_id);
    const LasVlr* keys_record = header.find_vlr(las_projection_user_id, geo_keys_record_id);
    CoordinateSystem coordinate_system;
    if (wkt_record != nullptr) {
        coordinate_system =
            parse_coordinate_system(std::string(wkt_record->payload.read_text(0, wkt_record->payload.size())));
    }
    if (keys_record == nullptr || coordinate_system.horizontal_unit != LengthUnit{}) return coordinate_system;
    CoordinateSystem geo_keys_system = from_geo_keys(keys_record->payload);
    if (geo_keys_system.definition.empty()) geo_keys_system.definition = coordinate_system.definition;
    for (std::uint16_t record_id = geo_keys_record_id;
         record_id < geo_keys_record_id + 3 && geo_keys_system.definition.empty(); ++record_id) {
        if (const LasVlr* record = header.find_vlr(las_projection_user_id, record_id)) {
            geo_keys_system.geotiff_records[record_id].assign(record->payload.as_span().begin(),
                                                              record->payload.as_span().end());
        }
    }
    return geo_keys_system;
}

}  // namespace cairn
