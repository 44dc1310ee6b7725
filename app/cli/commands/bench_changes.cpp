#include "app/cli/commands/bench_changes.h"

#include "renderer/color/legend.h"

namespace cairn {
namespace {

/// Returns the lower 60% to 90% of the typical range of `distribution`, depending on `fraction`.
Interval get_lower_range(const ValueDistribution& distribution, double fraction) {
    const Interval& default_range = distribution.typical_range;
    return default_range.empty()
               ? Interval::make_unbounded()
               : Interval{default_range.low, std::lerp(default_range.low, default_range.high, 0.6 + 0.3 * fraction)};
}

void change_color_range(Settings& settings, const Scene& scene, double fraction) {
    const std::optional<Legend> legend = make_legend(scene.get_styled_trees(), {settings.color_mode});
    if (legend) settings.color_range = get_lower_range(legend->distribution, fraction);
}

void change_classes(Settings& settings, const Scene& /*scene*/, double fraction) {
    constexpr std::size_t ground_class = 2;
    settings.filter.classes = ~std::bitset<256>().set(ground_class).set(static_cast<std::size_t>(200 + 50 * fraction));
}

void change_range(Settings& settings, const Scene& scene, double fraction) {
    settings.filter.ranges = {
        {"intensity",
         get_lower_range(estimate_unfiltered_distribution(scene.get_visible_trees(), "intensity"), fraction)}};
}

void change_slice(Settings& settings, const Scene& scene, double fraction) {
    settings.filter.clip.height_range =
        get_lower_range(estimate_unfiltered_distribution(scene.get_visible_trees(), height_attribute), fraction);
}

void change_box(Settings& settings, const Scene& scene, double fraction) {
    const Box extent = scene.get_visible_trees().front()->get_extent();
    const glm::dvec3 half_size = extent.size() * glm::dvec3(0.4, 0.4, 1);
    settings.filter.clip.box = {(extent.get_center() - half_size) / scene.get_axis_scale(),
                                (extent.get_center() + half_size) / scene.get_axis_scale()};
    settings.filter.clip.rotation =
        YawRotation::from_radians(0.1 + fraction / 10, scene.get_axis_scale().x / scene.get_axis_scale().y);
}

}  // namespace

std::span<const BenchChange> get_bench_changes() {
    static constexpr std::array changes{BenchChange{"color-range", change_color_range},
                                        BenchChange{"classes", change_classes}, BenchChange{"range", change_range},
                                        BenchChange{"slice", change_slice}, BenchChange{"box", change_box}};
    return changes;
}

}  // namespace cairn
