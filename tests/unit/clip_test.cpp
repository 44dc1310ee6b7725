#include "octree/query/clip.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

namespace cairn::test {
namespace {

glm::dvec3 generate_point() {
    const auto generate_coordinate = [] { return *rc::gen::resize(100, rc::gen::inRange(-1000, 1000)) / 10.0; };
    return {generate_coordinate(), generate_coordinate(), generate_coordinate()};
}

Clip generate_clip() {
    Clip clip;
    clip.is_inverted = *rc::gen::arbitrary<bool>();
    clip.box = Box::from_points(std::array{generate_point(), generate_point()});
    if (*rc::gen::arbitrary<bool>()) clip.rotation = YawRotation::from_radians(generate_point().x);
    if (*rc::gen::arbitrary<bool>()) clip.height_range.high = generate_point().z;
    if (*rc::gen::arbitrary<bool>())
        clip.polygon = {generate_point(), generate_point(), generate_point(), generate_point()};
    return clip;
}

RC_GTEST_PROP(Clip, BoxOverlapMatchesPointTestUnderAxisScale, ()) {
    constexpr glm::dvec3 axis_scale(0.5, 4, 1);
    const Clip clip = generate_clip();
    const Clip scaled_clip = clip.with_axis_scale(axis_scale);
    for (int iteration = 0; iteration < 50; ++iteration) {
        const glm::dvec3 corner = generate_point() + 0.0123;
        const Box box{corner, corner + glm::abs(generate_point()) / 8.0};
        const Overlap overlap = clip.classify_overlap(box);
        for (const glm::dvec3& point : {box.min, box.get_center(), box.get_corner(3), box.get_corner(4)}) {
            RC_ASSERT(overlap == Overlap::partial || clip.contains(point) == (overlap == Overlap::full));
            RC_ASSERT(scaled_clip.contains(point * axis_scale) == clip.contains(point));
            RC_ASSERT(!clip.contains(point) || clip.get_bounds().contains(point));
        }
    }
}

}  // namespace
}  // namespace cairn::test
