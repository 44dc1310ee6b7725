#include "loaders/dataset/open/compatibility.h"

#include "loaders/crs/coordinate_system.h"
#include "octree/core/string_utils.h"

#include <algorithm>
#include <map>

namespace cairn {
namespace {

/// Returns an empty string if the coordinate system does not specify the property.
using PropertyGetter = std::function<std::string(const CoordinateSystem&)>;

/// Rounds so that the international foot and the US survey foot compare equal.
std::string format_rounded_unit(const LengthUnit& unit) {
    return unit.meters_per_unit > 0 ? fmt::format("{:.3f} m", unit.meters_per_unit) : "";
}

void remove_minority_readers(std::vector<PointReaderPtr>& readers, const PropertyGetter& get_property,
                             std::string_view property_name, Diagnostics& diagnostics) {
    const auto get_reader_property = [&](const PointReaderPtr& reader) {
        return get_property(reader->get_info().coordinate_system);
    };
    std::map<std::string, std::uint64_t> point_counts;
    for (const PointReaderPtr& reader : readers)
        point_counts[get_reader_property(reader)] += reader->get_description().estimated_point_count;
    point_counts.erase("");
    if (point_counts.size() < 2) return;
    const std::string majority_value =
        std::ranges::max_element(point_counts, {}, [](const auto& entry) { return entry.second; })->first;
    std::erase_if(readers, [&](const PointReaderPtr& reader) {
        if (get_reader_property(reader).empty() || get_reader_property(reader) == majority_value) return false;
        diagnostics.push_back(
            {DiagnosticCode::incompatible,
             fmt::format("file skipped: the {} differs from that of the other files ({}, expected {})", property_name,
                         make_excerpt(trim_whitespace(get_reader_property(reader))),
                         make_excerpt(trim_whitespace(majority_value))),
             reader->get_info().name});
        return true;
    });
}

Box compute_sample_bounds(const PointReader& reader, std::size_t sample_count) {
    Box bounds;
    reader.sample(make_uniform_intervals(sample_count), 32, [&](std::span<const std::byte> records) {
        for (const glm::dvec3& point : reader.get_layout().view_records(Bytes::borrow(records)).read_positions())
            bounds.expand(point);
    });
    return bounds;
}

}  // namespace

Diagnostics remove_incompatible_readers(std::vector<PointReaderPtr>& readers) {
    Diagnostics diagnostics;
    if (readers.size() < 2) return diagnostics;
    std::map<std::string, std::string> signature_cache;
    const auto get_signature = [&](const CoordinateSystem& system) {
        if (!signature_cache.contains(system.definition))
            signature_cache[system.definition] = compute_projection_signature(system);
        return signature_cache[system.definition];
    };
    remove_minority_readers(
        readers,
        [](const auto& system) {
            return system.is_geographic ? "degree" : format_rounded_unit(system.horizontal_unit);
        },
        "horizontal unit", diagnostics);
    remove_minority_readers(
        readers, [](const auto& system) { return format_rounded_unit(system.vertical_unit); }, "vertical unit",
        diagnostics);
    remove_minority_readers(readers, get_signature, "projection", diagnostics);
    return diagnostics;
}

bool has_geographic_coordinates(const PointReader& reader) {
    // If all axes had the same unit, the bounds would be implausibly tall and narrow, and far from the origin.
    constexpr double min_aspect_ratio = 200;
    const auto is_in_degree_range = [](const Box& box) {
        return !box.empty() && box.min.x >= -180 && box.max.x <= 360 && box.min.y >= -90 && box.max.y <= 90;
    };
    try {
        if (!is_in_degree_range(compute_sample_bounds(reader, 1))) return false;
        const Box box = compute_sample_bounds(reader, 32);
        const glm::dvec3 size = box.size();
        const double horizontal_extent = std::max(size.x, size.y);
        return is_in_degree_range(box) && size.x > 0 && size.y > 0 && size.z > min_aspect_ratio * horizontal_extent &&
               std::hypot(box.min.x, box.min.y) > min_aspect_ratio * horizontal_extent;
    } catch (const Error&) {
        return false;
    }
}

}  // namespace cairn
