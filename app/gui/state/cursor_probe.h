#pragma once

#include "app/engine/scene/render_request.h"

#include <array>
#include <functional>
#include <string>

namespace cairn {

/// Returns the position of the surface that is displayed at or near a device pixel.
using SurfacePickFunction = std::function<std::optional<glm::dvec3>(const glm::dvec2& pixel)>;

/// Finds the source coordinates of the surface under the mouse pointer. Never picks while the camera moves.
class CursorProbe {
public:
    using Coordinates = std::array<std::string, 3>;

    /// `pixel` is unset if the pointer is outside the view, or is dragging.
    void set_pixel(const std::optional<glm::dvec2>& pixel) { pixel_ = pixel; }

    /// Call once per frame, after the view is drawn. `drawn_point_count` identifies the level of detail.
    void update(const Scene& scene, const RenderRequest& request, std::uint64_t drawn_point_count,
                const SurfacePickFunction& pick_surface);

    /// Returns x, y and z, with the decimals that one pixel resolves.
    const std::optional<Coordinates>& get_coordinates() const { return coordinates_; }

    /// Returns true if the last `update` skipped the pick because the camera had moved.
    bool is_outdated() const { return pixel_ && !last_pick_; }

private:
    struct PickInputs {
        glm::dvec2 pixel{0};
        std::uint64_t scene_revision = 0;
        std::uint64_t drawn_point_count = 0;

        bool operator==(const PickInputs&) const = default;
    };

    std::optional<glm::dvec2> pixel_;
    View previous_view_;
    std::optional<PickInputs> last_pick_;
    std::optional<Coordinates> coordinates_;
};

}  // namespace cairn
