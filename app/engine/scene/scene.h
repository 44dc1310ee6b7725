#pragma once

#include "app/engine/scene/layer.h"
#include "app/engine/scene/scene_orientation.h"
#include "octree/core/concurrent_queue.h"
#include "octree/core/stopwatch.h"
#include "octree/measure/earthwork.h"
#include "octree/stream/streamer.h"

#include <list>
#include <variant>

namespace cairn {

enum class WorkerPriority : std::uint8_t {
    normal,
    low,  ///< Reading and decoding yield to other threads, such as those that draw a window.
};

/// The open layers, loaded under one memory limit by `run_load_step`. Not thread-safe; only `wait_for_update` blocks.
/// Methods that take a layer `id` ignore an unknown one.
class Scene {
public:
    /// `on_update` is optional. It is called from any thread when `process_completed_loads` has work to do.
    Scene(FileSystem& file_system, LoadOptions options, std::function<void()> on_update = {},
          WorkerPriority worker_priority = WorkerPriority::normal);

    /// Returns a counter that increases whenever the image for an unchanged `RenderRequest` could change.
    std::uint64_t get_revision() const { return revision_; }

    /// Adds one layer per octree and one for all raw files. Returns a lower bound on the new layer IDs.
    std::uint64_t open_layers(std::vector<std::string> uris);
    /// Adds the layers of a project. Hidden layers are opened when they become visible; until all are open,
    /// `coordinate_system` is the fallback coordinate system.
    void open_layers(std::span<const LayerEntry> entries, CoordinateSystem coordinate_system);
    void close_layer(std::uint64_t id);

    void set_layer_visible(std::uint64_t id, bool is_visible);

    /// `std::nullopt` selects the detected axis.
    void set_layer_up_axis(std::uint64_t id, std::optional<UpAxis> up_axis);

    /// These two take effect at the next `reopen_layer`.
    void set_layer_uris(std::uint64_t id, std::vector<std::string> uris);
    void set_read_options(std::uint64_t id, ReadOptions read_options);

    /// Opens the sources of a layer again. The old tree is shown until the new one is ready.
    void reopen_layer(std::uint64_t id);

    /// Makes the opening of a layer fail with `DiagnosticCode::cancelled`. An overview stays visible.
    void cancel_opening(std::uint64_t id);

    void clear_diagnostics(std::uint64_t id);

    /// Sets `is_project_layer` on all layers.
    void mark_project_layers();

    /// Applies opened sources and loaded nodes.
    void process_completed_loads();

    /// Blocks until there has been an update since `process_completed_loads` was last called.
    void wait_for_update() { updates_.wait(); }

    /// Calls `Layer::update_styles` on all layers.
    void update_styles(const RenderRequest& request);

    /// Retries loads suspended by a server outage, with exponential backoff. Clears each layer's `outage_diagnostics`
    /// once no node is missing.
    void retry_after_outage();
    bool has_outage() const;

    /// See `Streamer::request_nodes`.
    void request_nodes(std::span<const Selection* const> selections, double memory_limit_bytes);

    /// Replaces a layer's `tree` with its `pending_tree`. Invalidates selections of the old tree.
    void promote_pending_tree(std::uint64_t id);

    const std::list<Layer>& get_layers() const { return layers_; }
    const Layer* find_layer(std::uint64_t id) const;

    /// Returns the trees of the visible layers, with or without their styles.
    std::vector<StyledTree> get_styled_trees() const;
    std::vector<Tree*> get_visible_trees() const;

    FileSystem& get_file_system() const { return *file_system_; }
    const LoadOptions& get_options() const { return options_; }

    /// Returns the scale applied to layers in geographic coordinates, which they share so that they align. Returns 1 if
    /// there are none.
    glm::dvec3 get_axis_scale() const;

    /// Returns the up axis of the first layer, whose coordinates the scene has.
    UpAxis get_up_axis() const { return orientation_.up_axis.value_or(UpAxis::z); }

    /// Returns the value for `Camera::level_axes`: the directions east, north and up, as columns.
    glm::dmat3 get_level_axes() const { return orientation_.get_level_axes(); }

    /// Returns true if a visible layer is rotated upright, so that its coordinates differ from the scene's.
    bool has_rotated_layers() const;

    /// Returns the first known coordinate system, searching visible layers before hidden ones, with the scene's up
    /// axis.
    CoordinateSystem get_coordinate_system() const;

    MeasurementContext make_measurement_context(const PointFilter& filter) const;

    /// Returns the points that an initial view should contain, for visible layers with `id >= first_id`.
    std::vector<glm::dvec3> get_focus_points(std::uint64_t first_id = 0) const;

    /// Returns the number of layers being opened, plus the pages and nodes missing at the last `request_nodes`.
    std::size_t get_pending_count() const;
    std::uint64_t get_resident_bytes() const { return streamer_.get_resident_bytes(); }

private:
    Layer* find_mutable_layer(std::uint64_t id);
    CoordinateSystem find_coordinate_system() const;
    void notify_update();
    void record_failure(Layer& layer, Streamer::LoadFailure failure);
    void process_opener_status(Layer& layer);
    void add_tree(Layer& layer, TreeSourcePtr source);
    void update_orientation();
    void discard_tree(std::unique_ptr<Tree>& tree);
    Layer& add_layer(LayerEntry entry);
    void start_opening(Layer& layer, LayerOpener::Mode mode);

    FileSystem* file_system_;
    LoadOptions options_;
    std::function<void()> on_update_;
    ConcurrentQueue<std::monostate> updates_;
    std::list<Layer> layers_;
    CoordinateSystem project_coordinate_system_;
    SceneOrientation orientation_;

    Stopwatch outage_stopwatch_;
    int retry_count_ = 0;
    std::uint64_t next_id_ = 1;
    std::uint64_t revision_ = 0;
    // Declared last, so that their threads stop before the members that they use are destroyed.
    Executor opener_executor_;
    Streamer streamer_;
};

}  // namespace cairn
