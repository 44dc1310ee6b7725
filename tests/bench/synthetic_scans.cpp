#include "bench/synthetic_scans.h"

#include <numbers>
#include <random>

namespace cairn::test {
namespace {

constexpr glm::dvec3 site_origin{512'000, 5'403'000, 250};

Point make_point(const glm::dvec3& position, double brightness, std::uint8_t classification) {
    return {site_origin + position, glm::dvec3(200, 180, 150) * brightness,
            static_cast<std::uint16_t>(brightness * 4000), classification};
}

/// A single-station scan of a 120 m by 80 m courtyard with 18 m walls. Ray directions are random, so the points are
/// unordered. The density falls by a factor of over 100,000 from the scanner to the far corners.
PointCloud generate_terrestrial_scan(std::size_t point_count) {
    constexpr Box courtyard{{-45, -30, -1.6}, {75, 50, 16.4}};
    std::mt19937_64 generator(1);
    std::uniform_real_distribution<double> random_angle(-std::numbers::pi, std::numbers::pi);
    std::normal_distribution<double> noise(0, 0.002);
    PointCloud cloud;
    cloud.reserve(point_count);
    while (cloud.size() < point_count) {
        const double azimuth = random_angle(generator);
        const double elevation = random_angle(generator) / 3;
        const glm::dvec3 ray(std::cos(azimuth) * std::cos(elevation), std::sin(azimuth) * std::cos(elevation),
                             std::sin(elevation));
        const glm::dvec3 exit_distances = glm::max(courtyard.min / ray, courtyard.max / ray);
        const double range = std::min({exit_distances.x, exit_distances.y, exit_distances.z});
        if (ray.z > 0 && range == exit_distances.z) continue;
        const glm::dvec3 hit = ray * (range + noise(generator));
        const glm::ivec3 tile = glm::floor(hit * 0.5 + 0.25);
        const glm::u16vec3 color = glm::dvec3(190, 160, 130) * ((tile.x + tile.y + tile.z) % 2 == 0 ? 1 : 0.7);
        cloud.push_back({site_origin + hit, color, static_cast<std::uint16_t>(60'000 / (1 + range)), 1});
    }
    return cloud;
}

/// Four floors of six by six rooms, generated in room order. From inside, walls occlude nearly all points.
PointCloud generate_indoor_scan(std::size_t point_count) {
    constexpr glm::dvec3 room_size{6, 5, 3};
    std::mt19937_64 generator(2);
    std::uniform_real_distribution<double> random_fraction(0.02, 0.98);
    PointCloud cloud;
    for (std::size_t i = 0; i < point_count; ++i) {
        const std::size_t room_index = i * 144 / point_count;
        glm::dvec3 local_position(random_fraction(generator), random_fraction(generator), random_fraction(generator));
        const auto side = static_cast<int>(generator() % 6);
        local_position[side / 2] = (side % 2 == 0 ? 0.02 : 0.98) + random_fraction(generator) / 1000;
        const glm::dvec3 position =
            (glm::dvec3(room_index % 6, room_index / 6 % 6, room_index / 36) + local_position) * room_size;
        cloud.push_back(
            make_point(position, 0.5 + 0.4 * glm::fract(position.x + position.y + position.z), side == 4 ? 2 : 6));
    }
    return cloud;
}

/// A mobile scan, from a rotating scanner, of a curved tunnel 5 km long and 8 m wide.
PointCloud generate_corridor_scan(std::size_t point_count) {
    PointCloud cloud;
    for (std::size_t i = 0; i < point_count; ++i) {
        const double distance = 5000 * static_cast<double>(i) / static_cast<double>(point_count);
        const double angle = static_cast<double>(i) * 0.0314;
        const glm::dvec3 position(distance, 40 * std::sin(distance / 300) + 4 * std::cos(angle),
                                  std::max(4 * std::sin(angle), -2.0));
        cloud.push_back(make_point(position, 0.6 + 0.3 * std::sin(distance), position.z > -2 ? 6 : 2));
    }
    return cloud;
}

/// Terrain whose point density increases toward the origin, over distances from 10 km down to 1 m.
PointCloud generate_deep_scan(std::size_t point_count) {
    std::mt19937_64 generator(3);
    std::uniform_real_distribution<double> random_fraction(0, 1);
    PointCloud cloud;
    for (std::size_t i = 0; i < point_count; ++i) {
        const double radius = std::pow(1e4, random_fraction(generator));
        const double angle = 2 * std::numbers::pi * random_fraction(generator);
        const double height = std::sin(5 * angle + 3 * std::log(radius));
        cloud.push_back(make_point(radius * glm::dvec3(std::cos(angle), std::sin(angle), height / 20),
                                   0.7 + 0.25 * height, height > 0 ? 6 : 2));
    }
    return cloud;
}

}  // namespace

std::span<const SyntheticScan> get_synthetic_scans() {
    static const std::vector<SyntheticScan> scans{
        {"terrestrial", generate_terrestrial_scan, {"--eye", "511990,5402985,256", "--target", "512020,5403010,250"}},
        {"indoor", generate_indoor_scan, {"--eye", "512007,5403006,254.6", "--target", "512020,5403016,254.4"}},
        {"corridor", generate_corridor_scan, {"--eye", "512005,5403001,250", "--target", "512100,5403013,250"}},
        {"deep", generate_deep_scan, {"--eye", "511996,5402995,253", "--target", "512002,5403002,250"}},
    };
    return scans;
}

}  // namespace cairn::test
