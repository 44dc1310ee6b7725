#include "writers/las_writer.h"

#include "support/temporary_directory.h"

#include <glm/vec4.hpp>
#include <laszip/laszip_api.h>

namespace cairn::test {
namespace {

constexpr std::array<std::size_t, 11> base_record_lengths{20, 28, 26, 34, 57, 63, 30, 36, 38, 59, 67};
constexpr std::array<std::size_t, 11> gps_time_offsets{0, 20, 0, 20, 20, 20, 22, 22, 22, 22, 22};
constexpr std::array<std::size_t, 11> rgb_offsets{0, 0, 20, 28, 0, 28, 0, 30, 30, 0, 30};
constexpr std::array<std::uint16_t, 5> header_sizes{227, 227, 227, 235, 375};

std::string make_las_header(const PointCloud& cloud, const LasOptions& options, const glm::dvec3& offset) {
    std::string file = "LASF";
    file.resize(header_sizes.at(static_cast<std::size_t>(options.minor_version)));
    overwrite_bytes(file, 24, glm::u8vec2(1, options.minor_version));
    overwrite_bytes(file, 94, static_cast<std::uint16_t>(file.size()));
    overwrite_bytes(file, 100, static_cast<std::uint32_t>(options.vlrs.size()));
    overwrite_bytes(file, 104, static_cast<std::uint8_t>(options.point_format));
    overwrite_bytes(file, 105, static_cast<std::uint16_t>(get_las_record_length(options)));
    if (options.point_format < 6) overwrite_bytes(file, 107, static_cast<std::uint32_t>(cloud.size()));
    if (options.minor_version == 4) overwrite_bytes(file, 247, std::uint64_t{cloud.size()});
    overwrite_bytes(file, 131, options.scale);
    overwrite_bytes(file, 155, offset);
    Box bounds;
    for (const Point& point : cloud) bounds.expand(point.position);
    if (!cloud.empty()) {
        overwrite_bytes(file, 179,
                        std::array{bounds.max.x, bounds.min.x, bounds.max.y, bounds.min.y, bounds.max.z, bounds.min.z});
    }
    for (const std::string& vlr : options.vlrs) file += vlr;
    overwrite_bytes(file, 96, static_cast<std::uint32_t>(file.size()));
    return file;
}

}  // namespace

std::string make_las_vlr(const std::string& user_id, std::uint16_t record_id, const std::string& payload) {
    std::string vlr = std::string(2, '\0') + user_id;
    vlr.resize(54);
    overwrite_bytes(vlr, 18, record_id);
    overwrite_bytes(vlr, 20, static_cast<std::uint16_t>(payload.size()));
    return vlr + payload;
}

std::string make_geo_keys_vlr(const std::vector<glm::u16vec2>& codes) {
    std::string keys;
    append_bytes(keys, glm::u16vec4(1, 1, 0, codes.size()));
    for (const glm::u16vec2& code : codes) append_bytes(keys, glm::u16vec4(code.x, 0, 1, code.y));
    return make_las_vlr("LASF_Projection", 34735, keys);
}

std::string make_extra_bytes_descriptor(std::uint8_t type, const std::string& name, double scale, double offset) {
    std::string descriptor = std::string{0, 0, static_cast<char>(type), 0x18} + name;
    descriptor.resize(192);
    overwrite_bytes(descriptor, 112, scale);
    overwrite_bytes(descriptor, 136, offset);
    return descriptor;
}

std::size_t get_las_record_length(const LasOptions& options) {
    return base_record_lengths.at(static_cast<std::size_t>(options.point_format)) + options.extra_byte_count;
}

std::string make_las_file(const PointCloud& cloud, const LasOptions& options) {
    const auto point_format = static_cast<std::size_t>(options.point_format);
    const glm::dvec3 offset =
        options.offset.value_or(cloud.empty() ? glm::dvec3(0) : glm::floor(cloud.front().position));
    std::string file = make_las_header(cloud, options, offset);
    for (double point_index = 0; const Point& point : cloud) {
        std::string record(get_las_record_length(options), '\0');
        overwrite_bytes(record, 0, glm::ivec3(glm::round((point.position - offset) / options.scale)));
        overwrite_bytes(record, 12, point.intensity);
        overwrite_bytes(record, 14, static_cast<std::uint8_t>(point_format < 6 ? 0x09 : 0x11));
        overwrite_bytes(record, point_format < 6 ? 15 : 16,
                        static_cast<std::uint8_t>(point.classification & (point_format < 6 ? 31 : 255)));
        if (gps_time_offsets[point_format] != 0)
            overwrite_bytes(record, gps_time_offsets[point_format], 3e8 + 1e-6 * point_index++);
        if (rgb_offsets[point_format] != 0) overwrite_bytes(record, rgb_offsets[point_format], point.rgb);
        file += record;
    }
    return file;
}

std::string to_laz(const std::string& las_bytes, std::uint32_t chunk_size) {
    const auto check_status = [](laszip_I32 status) {
        if (status != 0) throw std::runtime_error("LASzip compression failed with status " + std::to_string(status));
    };
    const TemporaryDirectory temporary_directory;
    laszip_POINTER reader = nullptr;
    laszip_POINTER writer = nullptr;
    laszip_BOOL is_compressed = 0;
    laszip_header* header = nullptr;
    laszip_point* point = nullptr;
    check_status(laszip_create(&reader));
    check_status(laszip_create(&writer));
    check_status(
        laszip_open_reader(reader, write_file(temporary_directory / "in.las", las_bytes).c_str(), &is_compressed));
    check_status(laszip_get_header_pointer(reader, &header));
    check_status(laszip_get_point_pointer(reader, &point));
    check_status(laszip_set_header(writer, header));
    check_status(laszip_request_native_extension(writer, 1));
    check_status(laszip_set_chunk_size(writer, chunk_size));
    check_status(laszip_open_writer(writer, (temporary_directory / "out.laz").c_str(), 1));
    for (std::size_t record_offset = header->offset_to_point_data; record_offset < las_bytes.size();
         record_offset += header->point_data_record_length) {
        check_status(laszip_read_point(reader));
        check_status(laszip_set_point(writer, point));
        check_status(laszip_write_point(writer));
    }
    check_status(laszip_close_writer(writer));
    check_status(laszip_close_reader(reader));
    laszip_destroy(reader);
    laszip_destroy(writer);
    return read_file(temporary_directory / "out.laz");
}

}  // namespace cairn::test
