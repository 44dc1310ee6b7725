#pragma once

#include "octree/core/concurrent_queue.h"
#include "octree/core/executor.h"
#include "octree/draw/sized_points.h"
#include "octree/query/corridor.h"
#include "octree/tree/elevation.h"
#include "octree/tree/tree_style.h"

namespace cairn {

class Document;

/// The points of a profile, loaded in the background from coarse to fine. x is the distance along the profile line and
/// y the lateral offset from the line.
class ProfileSection {
public:
    /// Limits the rendering cost. A section that exceeds the limit is reloaded for the visible distance range.
    static constexpr std::uint64_t max_point_count = 4'000'000;

    /// Processes the loaded chunks. If `can_start` is true, starts a reload when the line, layers, color mode or filter
    /// changed, or when `distance_range` would show more points.
    void update(const Document& document, Executor& executor, const Interval& distance_range, double pixel_size,
                bool can_start);

    /// Each point is at least `min_width` wide.
    SizedPoints make_sized_points(std::span<const StyledTree> trees, double min_width) const;

    /// Increases whenever the points or the status change.
    std::uint64_t get_revision() const { return revision_; }

    std::uint64_t get_point_count() const { return point_count_; }
    const Box& get_bounds() const { return bounds_; }
    bool is_loading() const { return job_.is_pending(); }
    std::string get_status() const;

private:
    struct LayerRequest {
        TreeSourcePtr source;
        std::string displayed_attribute;
        int detail_level = 0;  ///< Skips voxels smaller than a pixel.
        /// Set if the layer is colored by an elevation that is not z. Applies to source coordinates.
        std::optional<ElevationAxis> elevation_axis{};

        double get_voxel_size() const;
        bool operator==(const LayerRequest&) const = default;
    };

    struct Request {
        std::vector<LayerRequest> layers;
        PointFilter filter;
        ProfileLine line;
        Interval distance_range = Interval::make_unbounded();

        bool operator==(const Request&) const = default;
    };

    struct Chunk {
        TreeSourcePtr source;
        PointBlockPtr block;
        double voxel_size = 0;
    };

    /// Returns diagnostics for the data that could not be read.
    static Diagnostics load_chunks(const Request& request, const CoordinateSystem& coordinate_system,
                                   ConcurrentQueue<Chunk>& output_queue, const TaskContext& task);
    void process_loaded_chunks();

    Request request_;
    std::shared_ptr<ConcurrentQueue<Chunk>> chunk_queue_;
    Job<Diagnostics> job_;
    std::vector<Chunk> chunks_;
    bool is_stale_ = false;  ///< `chunks_` is kept until a new chunk arrives.
    Box bounds_;
    std::uint64_t point_count_ = 0;
    std::uint64_t revision_ = 0;
    Diagnostics diagnostics_;
};

}  // namespace cairn
