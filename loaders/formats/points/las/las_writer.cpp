#include "loaders/formats/points/las/las_writer.h"

#include "loaders/crs/coordinate_system.h"
#include "loaders/formats/points/las/las_layout.h"
#include "loaders/formats/points/las/las_schema.h"
#include "octree/reader/record_converter.h"

#include <chrono>
#include <mutex>

namespace cairn {
namespace {

constexpr std::uint16_t adjusted_gps_time_flag = 1;
constexpr std::uint16_t wkt_flag = 1U << 4U;
constexpr double seconds_per_week = 604'800;

std::string serialize_vlr(const LasVlr& vlr) {
    constexpr std::size_t max_payload_size = 65535;
    if (vlr.payload.size() > max_payload_size) {
        throw_error(DiagnosticCode::incompatible, "cannot write LAS: VLR {} {} has {} bytes (maximum {})", vlr.user_id,
                    vlr.record_id, vlr.payload.size(), max_payload_size);
    }
    std::string bytes(las_vlr_header_size, '\0');
    vlr.user_id.copy(&bytes[2], 16);
    store_unaligned(reinterpret_cast<std::byte*>(&bytes[18]),
                    std::array{vlr.record_id, static_cast<std::uint16_t>(vlr.payload.size())});
    return bytes.append(vlr.payload.as_text());
}

class LasWriter final : public PointWriter {
public:
    explicit LasWriter(const WriterContext& context)
        : schema_(make_las_schema(context)),
          byte_aligned_layout_{schema_.layout.stride, {}},
          global_encoding_(context.info.coordinate_system.geotiff_records.empty() ? wkt_flag : 0) {
        if (const std::string wkt = to_wkt(context.info.coordinate_system); !wkt.empty()) {
            schema_.header.vlrs.push_back(
                {std::string(las_projection_user_id), las_wkt_record_id, Bytes::adopt(wkt + '\0')});
        }
        for (const auto& [record_id, payload] : context.info.coordinate_system.geotiff_records) {
            schema_.header.vlrs.push_back({std::string(las_projection_user_id), record_id, Bytes::adopt(payload)});
        }
        for (const LasSchema::FieldMapping& mapping : schema_.mappings) {
            if (mapping.field.bit_field.width == 0) byte_aligned_layout_.fields.push_back(mapping.field);
        }
    }

    std::string encode_header(std::uint64_t point_count) const override {
        const LasHeader& header = schema_.header;
        std::string bytes(las_1_4_header_size, '\0');
        for (const LasVlr& vlr : header.vlrs) bytes += serialize_vlr(vlr);
        const auto write_value = [&](std::size_t byte_offset, const auto& value) {
            store_unaligned(reinterpret_cast<std::byte*>(&bytes[byte_offset]), value);
        };
        bytes.replace(0, 4, "LASF");
        // The GPS time flag of the source is unavailable, so infer it: GPS week time is at most `seconds_per_week`.
        const bool is_adjusted_gps_time = gps_time_range_.low < 0 || gps_time_range_.high > seconds_per_week;
        write_value(las_header_offsets::global_encoding,
                    static_cast<std::uint16_t>(global_encoding_ | (is_adjusted_gps_time ? adjusted_gps_time_flag : 0)));
        write_value(las_header_offsets::minor_version - 1, std::array<std::uint8_t, 2>{1, header.minor_version});
        std::string_view("EXTRACTION").copy(&bytes[las_header_offsets::system_identifier], 32);
        std::string_view("Cairn " CAIRN_VERSION).copy(&bytes[las_header_offsets::generating_software], 32);
        write_value(las_header_offsets::creation_date, get_creation_date());
        write_value(las_header_offsets::header_size, static_cast<std::uint16_t>(las_1_4_header_size));
        write_value(las_header_offsets::point_data_offset, static_cast<std::uint32_t>(bytes.size()));
        write_value(las_header_offsets::vlr_count, static_cast<std::uint32_t>(header.vlrs.size()));
        write_value(las_header_offsets::point_format, header.point_format);
        write_value(las_header_offsets::record_length, header.record_length);
        if (header.point_format < first_extended_las_format &&
            point_count <= std::numeric_limits<std::uint32_t>::max()) {
            write_value(las_header_offsets::legacy_point_count, static_cast<std::uint32_t>(point_count));
            for (std::size_t i = 1; i <= 5; ++i) {
                write_value(las_header_offsets::legacy_point_count + 4 * i,
                            static_cast<std::uint32_t>(point_counts_by_return_[i]));
            }
        }
        write_value(las_header_offsets::scale, header.scale);
        write_value(las_header_offsets::offset, header.offset);
        const Box& box = bounds_;
        if (point_count > 0) {
            write_value(las_header_offsets::bounds,
                        std::array{box.max.x, box.min.x, box.max.y, box.min.y, box.max.z, box.min.z});
        }
        write_value(las_header_offsets::point_count, point_counts_by_return_);
        write_value(las_header_offsets::point_count, point_count);
        return bytes;
    }

    Bytes encode(const PointBatch& batch) override {
        PointBatch renamed_batch;
        renamed_batch.count = batch.count;
        for (const LasSchema::FieldMapping& mapping : schema_.mappings) {
            Column column = *batch.find(mapping.source_name);
            if (mapping.needs_range_check) check_value_range(batch, column, mapping.field);
            column.attribute.name = mapping.field.attribute.name;
            renamed_batch.add(std::move(column));
        }
        const Bytes byte_aligned_records = to_records(renamed_batch, byte_aligned_layout_);
        Bytes records = Bytes::allocate(byte_aligned_records.size(), [&](std::span<std::byte> output) {
            std::ranges::copy(byte_aligned_records.as_span(), output.begin());
            for (const LasSchema::FieldMapping& mapping : schema_.mappings) {
                if (mapping.field.bit_field.width != 0)
                    write_bit_field(batch.read_values(*batch.find(mapping.source_name)), mapping.field, output);
            }
        });
        update_statistics(schema_.layout.view_records(records));
        return records;
    }

private:
    static std::array<std::uint16_t, 2> get_creation_date() {
        using namespace std::chrono;
        const sys_days day = floor<days>(system_clock::now());
        const year current_year = year_month_day(day).year();
        return {static_cast<std::uint16_t>((day - sys_days(current_year / January / 0)).count()),
                static_cast<std::uint16_t>(static_cast<int>(current_year))};
    }

    static void check_value_range(const PointBatch& batch, const Column& column, const Field& field) {
        const Attribute& source_attribute = column.attribute;
        const Attribute& target_attribute = field.attribute;
        const bool has_same_quantization = source_attribute.type == target_attribute.type &&
                                           source_attribute.scale == target_attribute.scale &&
                                           source_attribute.offset == target_attribute.offset;
        if (is_position(target_attribute)
                ? has_same_quantization
                : field.bit_field.width == 0 || field.bit_field.width == column.bit_field.width)
            return;
        const Interval representable_range = get_representable_range(field);
        for (const double value : batch.read_values(column)) {
            if (value < representable_range.low || value > representable_range.high) {
                throw_error(DiagnosticCode::incompatible,
                            "cannot write LAS: {} is {} (representable range {} to {}); export to PLY or CSV instead",
                            target_attribute.name, value, representable_range.low, representable_range.high);
            }
        }
    }

    void write_bit_field(std::span<const double> values, const Field& field, std::span<std::byte> records) const {
        const double max_value = get_representable_range(field).high;
        for (std::size_t i = 0; i < values.size(); ++i) {
            const auto value = static_cast<unsigned>(std::min(max_value, std::max(0.0, values[i] + 0.5)));
            records[i * schema_.layout.stride + field.offset] |= static_cast<std::byte>(value << field.bit_field.shift);
        }
    }

    void update_statistics(const PointBatch& batch) {
        const Box bounds = Box::from_points(batch.read_positions());
        std::array<std::uint64_t, 16> point_counts_by_return{};
        for (const double return_number : batch.read_values(*batch.find("return_number")))
            ++point_counts_by_return[static_cast<std::size_t>(return_number)];
        Interval gps_time_range;
        if (const Column* column = batch.find("gps_time")) {
            for (const double gps_time : batch.read_values(*column)) gps_time_range.expand(gps_time);
        }
        const std::scoped_lock lock(mutex_);
        bounds_.expand(bounds);
        gps_time_range_.expand(gps_time_range);
        std::ranges::transform(point_counts_by_return_, point_counts_by_return, point_counts_by_return_.begin(),
                               std::plus{});
    }

    LasSchema schema_;
    RecordLayout byte_aligned_layout_;
    std::uint16_t global_encoding_;
    std::mutex mutex_;
    Box bounds_;
    Interval gps_time_range_;
    std::array<std::uint64_t, 16> point_counts_by_return_{};
};

}  // namespace

std::unique_ptr<PointWriter> make_las_writer(const WriterContext& context) {
    return std::make_unique<LasWriter>(context);
}

}  // namespace cairn
