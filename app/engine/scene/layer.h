#pragma once

#include "app/engine/scene/layer_opener.h"
#include "octree/tree/tree_style.h"

namespace cairn {

struct RenderRequest;

/// The user-specified configuration of a layer.
struct LayerEntry {
    std::vector<std::string> uris;  ///< As entered; may contain credentials.
    ReadOptions read_options;
    bool is_visible = true;
    std::optional<UpAxis> up_axis{};  ///< If unset, `detected_up_axis` applies.
    /// Set once the layer has been opened. Not part of the configuration, so comparisons ignore it.
    std::optional<UpAxis> detected_up_axis{};

    std::optional<UpAxis> get_up_axis() const { return up_axis ? up_axis : detected_up_axis; }

    bool operator==(const LayerEntry& other) const {
        return uris == other.uris && read_options == other.read_options && is_visible == other.is_visible &&
               up_axis == other.up_axis;
    }
};

enum class LayerState : std::uint8_t {
    deferred,       ///< A hidden project layer, which is opened when it becomes visible.
    opening,        ///< Opening, without a tree.
    previewing,     ///< Opening, with an overview as the latest tree.
    reopening,      ///< Opening again, with the complete tree from before.
    ready,          ///< The latest tree is complete.
    overview_only,  ///< Opening failed after it had produced an overview.
    failed,         ///< Opening failed, and there is no tree.
};

/// One point cloud or volume in a scene. Only `Scene` modifies it.
struct Layer : LayerEntry {
    std::uint64_t id = 0;  ///< Increases in opening order.
    LayerState state = LayerState::deferred;
    bool is_project_layer = false;  ///< If true, the layer is retained even if opening fails.

    std::unique_ptr<Tree> tree;
    TreeStyle style;
    /// Replaces `tree` once enough of its nodes have loaded to avoid flicker.
    std::unique_ptr<Tree> pending_tree;
    TreeStyle pending_style;

    std::unique_ptr<LayerOpener> opener;                            ///< Non-null if and only if `is_opening()`.
    std::optional<std::weak_ptr<const TreeSource>> corrupt_source;  ///< Set once its cache entry has been rebuilt.
    Diagnostics diagnostics;         ///< Errors from opening the layer or reading parts of it.
    Diagnostics outage_diagnostics;  ///< Errors of reads that will be retried.

    std::string get_name() const;

    bool is_opening() const {
        return state == LayerState::opening || state == LayerState::previewing || state == LayerState::reopening;
    }
    bool is_overview() const { return state == LayerState::previewing || state == LayerState::overview_only; }

    /// Returns a fraction from 0 to 1, or `std::nullopt` unless the layer is being indexed.
    std::optional<double> get_indexing_progress() const { return opener ? opener->get_progress() : std::nullopt; }

    /// Resolves the color mode and the filter of `request` into `style` and `pending_style`.
    void update_styles(const RenderRequest& request);

    /// Returns the points that a view of the layer must contain, in scene coordinates. Empty if there is no tree.
    std::vector<glm::dvec3> compute_framing_points() const;
};

}  // namespace cairn
