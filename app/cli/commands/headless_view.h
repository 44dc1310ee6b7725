#pragma once

#include "app/cli/options.h"
#include "app/engine/scene/frame_builder.h"
#include "app/engine/scene/scene.h"

namespace cairn {

/// Runs the window's scene and load step for a command, but blocks until the data has loaded.
class HeadlessView {
public:
    HeadlessView(const Options& options, FileSystem& file_system);

    /// Positions the camera according to the options and blocks until the view has loaded. If points are drawable
    /// earlier, calls `on_first_points` once with a partial frame. Throws a usage error if no layer supports the color
    /// mode or a filter attribute.
    Frame load_initial_view(const std::function<void(Frame)>& on_first_points);

    /// Blocks until the view from `camera` has loaded.
    Frame load_view(const Camera& camera);

    /// Selects and requests nodes for `camera`, and builds a frame from those that are resident.
    Frame compose_frame(const Camera& camera);

    /// Blocks until all layers are open, then computes the project's measurements.
    std::vector<EvaluatedMeasurement> compute_measurements();

    const RenderRequest& get_request() const { return request_; }
    Settings& get_settings() { return request_.settings; }
    const Scene& get_scene() const { return scene_; }
    Diagnostics get_diagnostics() const;
    std::uint64_t get_failed_node_count() const;

    /// Returns true if a node was loaded or a visible layer has no diagnostics.
    bool has_read_data() const;

private:
    void fit_camera_to_data();

    void check_attributes() const;

    const Options* options_;
    RenderRequest request_;
    FrameBuilder frame_builder_;

    Scene scene_;
};

}  // namespace cairn
